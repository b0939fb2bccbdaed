// SPDX-License-Identifier: GPL-2.0
/* The five-tuple filters of the 82599 and the X540, each with its own mask.
 *
 * The X550 has none, so its datasheet is silent. The registers follow the stock
 * driver's header and DPDK. We take it that these filters come before Flow
 * Director, and that one without an address takes IPv6 too.
 */
#include "hw/port.h"

#define IXB_SHAPES	BIT(IXB_FIELDS)

static const char ixb_why_shapes[] = {
	"the five-tuple filters hold 7 shapes already: use one of those"
};

bool ixb_has_tuples(const struct ixb_port *port)
{
	return port->adapter->hw.mac.type < ixgbe_mac_X550;
}

bool ixb_match_equal(const struct ixb_match *a, const struct ixb_match *b)
{
	return !memcmp(a, b, sizeof(*a));
}

static bool ixb_match_overlaps(const struct ixb_match *a,
			       const struct ixb_match *b)
{
	unsigned long both = a->shape & b->shape;
	int field;

	for_each_set_bit(field, &both, IXB_FIELDS)
		if (a->value[field] != b->value[field])
			return false;

	return true;
}

/* Would one of the first @n planned filters take frames that @rule, which is
 * Flow Director's, should win? Then it needs a five-tuple filter as well.
 */
static bool ixb_rule_is_hidden(const struct ixb_rules *rules, u32 n,
			       const struct ixb_rule *rule)
{
	const struct ixb_tuple *tuple;

	if (!(rule->match.shape & IXB_ADDRESSES))
		return false;

	for (tuple = rules->plan; tuple < rules->plan + n; tuple++)
		if (tuple->match.shape < rule->match.shape &&
		    ixb_match_overlaps(&tuple->match, &rule->match))
			return true;

	return false;
}

static struct ixb_tuple *ixb_tuple_find(struct ixb_tuple *tuples, u32 n,
					const struct ixb_match *match)
{
	for (; n; n--, tuples++)
		if (tuples->priority && ixb_match_equal(&tuples->match, match))
			return tuples;

	return NULL;
}

/* Flow Director takes the same rule twice, but no two filters may tie. */
static bool ixb_plan_add(struct ixb_port *port, const struct ixb_rule *rule)
{
	struct ixb_rules *rules = &port->rules;

	if (ixb_tuple_find(rules->plan, rules->planned, &rule->match))
		return true;
	if (rules->planned == ARRAY_SIZE(rules->plan))
		return false;

	rules->plan[rules->planned++] = (struct ixb_tuple){
		rule->match, ixb_rule_queue(port->adapter, rule), 1
	};
	return true;
}

/* Works out the filters that the rules need. Each shape gets a priority of its
 * own. Returns why the card cannot hold them, or NULL.
 */
const char *ixb_tuples_plan(struct ixb_port *port)
{
	struct ixb_rules *rules = &port->rules;
	u32 i, own, shapes = 0;
	struct ixb_rule *rule;
	unsigned long at;
	bool fits = true;

	rules->planned = 0;
	xa_for_each(&rules->all, at, rule)
		if (rule->filter == IXB_FILTER_TUPLE)
			fits &= ixb_plan_add(port, rule);

	own = rules->planned;
	xa_for_each(&rules->all, at, rule)
		if (rule->filter == IXB_FILTER_FDIR &&
		    ixb_rule_is_hidden(rules, own, rule))
			fits &= ixb_plan_add(port, rule);

	for (i = 0; i < rules->planned; i++)
		shapes |= BIT(rules->plan[i].match.shape);
	for (i = 0; i < rules->planned; i++)
		rules->plan[i].priority =
			hweight32(shapes & GENMASK(rules->plan[i].match.shape,
						   0));

	if (!fits)
		return "all 128 five-tuple filters are in use: delete a rule";
	if (hweight32(shapes) > IXGBE_FTQF_PRIORITY_MASK)
		return ixb_why_shapes;

	return NULL;
}

static void ixb_tuple_write(struct ixb_port *port, u32 slot, int queue)
{
	/* Each of these has one bit clear, which has its field compared. */
	static const u8 masks[IXB_FIELDS] = {
		[IXB_PROTOCOL]	= IXGBE_FTQF_PROTOCOL_COMP_MASK,
		[IXB_DST_PORT]	= IXGBE_FTQF_DEST_PORT_MASK,
		[IXB_SRC_PORT]	= IXGBE_FTQF_SOURCE_PORT_MASK,
		[IXB_DST_IP]	= IXGBE_FTQF_DEST_ADDR_MASK,
		[IXB_SRC_IP]	= IXGBE_FTQF_SOURCE_ADDR_MASK,
	};
	const struct ixb_tuple *tuple = &port->rules.tuples[slot];
	u32 field, mask = IXGBE_FTQF_5TUPLE_MASK_MASK;
	struct ixgbe_hw *hw = &port->adapter->hw;
	unsigned long shape = tuple->match.shape;
	const u32 *value = tuple->match.value;

	if (queue < 0)
		return IXGBE_WRITE_REG(hw, IXGBE_FTQF(slot), 0);

	for_each_set_bit(field, &shape, IXB_FIELDS)
		mask &= masks[field];

	IXGBE_WRITE_REG(hw, IXGBE_SAQF(slot), value[IXB_SRC_IP]);
	IXGBE_WRITE_REG(hw, IXGBE_DAQF(slot), value[IXB_DST_IP]);
	IXGBE_WRITE_REG(hw, IXGBE_SDPQF(slot),
			value[IXB_DST_PORT] << 16 | value[IXB_SRC_PORT]);
	IXGBE_WRITE_REG(hw, IXGBE_L34T_IMIR(slot),
			IXGBE_IMIR_CTRL_BP_82599 |
			queue << IXGBE_IMIR_RX_QUEUE_SHIFT_82599);
	IXGBE_WRITE_REG(hw, IXGBE_FTQF(slot),
			IXGBE_FTQF_QUEUE_ENABLE | IXGBE_FTQF_POOL_MASK_EN |
			mask << IXGBE_FTQF_5TUPLE_MASK_SHIFT |
			tuple->priority << IXGBE_FTQF_PRIORITY_SHIFT |
			value[IXB_PROTOCOL]);
}

/* Writes the planned filters of @shape; with @falling, only those that the card
 * has at a higher priority.
 */
static void ixb_shape_write(struct ixb_port *port, u32 shape, bool falling)
{
	struct ixb_rules *rules = &port->rules;
	struct ixb_tuple *want, *tuple;

	for (want = rules->plan; want < rules->plan + rules->planned; want++) {
		if (want->match.shape != shape)
			continue;

		tuple = ixb_tuple_find(rules->tuples, ARRAY_SIZE(rules->tuples),
				       &want->match);
		if (falling && (!tuple || tuple->priority <= want->priority))
			continue;
		if (!tuple)
			for (tuple = rules->tuples; tuple->priority;)
				tuple++;

		*tuple = *want;
		ixb_tuple_write(port, tuple - rules->tuples, tuple->queue);
	}
}

/* Gives the card the filters that the rules need, or with @on false none. One
 * that stays keeps its slot. Priorities fall from the bottom and rise from the
 * top, so the shapes are in order at every moment.
 */
void ixb_tuples_write(struct ixb_port *port, bool on)
{
	struct ixb_rules *rules = &port->rules;
	int i;

	rules->planned = 0;
	if (on)
		WARN_ON_ONCE(ixb_tuples_plan(port));

	for (i = 0; i < ARRAY_SIZE(rules->tuples); i++) {
		struct ixb_tuple *tuple = &rules->tuples[i];

		if (tuple->priority &&
		    !ixb_tuple_find(rules->plan, rules->planned,
				    &tuple->match)) {
			tuple->priority = 0;
			ixb_tuple_write(port, i, -1);
		}
	}

	for (i = 0; i < IXB_SHAPES; i++)
		ixb_shape_write(port, i, true);
	for (i = IXB_SHAPES - 1; i >= 0; i--)
		ixb_shape_write(port, i, false);
}

/* As ixb_steer(). */
void ixb_tuples_steer(struct ixb_port *port, u32 from, u32 to)
{
	const struct ixb_tuple *tuples = port->rules.tuples;
	u32 i;

	for (i = 0; i < ARRAY_SIZE(port->rules.tuples); i++)
		if (tuples[i].priority && tuples[i].queue == from)
			ixb_tuple_write(port, i, to);
}
