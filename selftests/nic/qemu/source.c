// SPDX-License-Identifier: GPL-2.0
/* The source of numbered frames */
#include "nic.h"

#include "frame.h"

#define ENDLESS_BURST	1024
#define MIN_REST_NS	(10 * SCALE_MS)
#define MAX_REST_NS	(200 * SCALE_MS)
/* Bounds on one turn, for frames that no ring ever holds back */
#define TURN_FRAMES	65536
#define TURN_MISSES	256
/* Frames arrive in groups, because QEMU's timers cost more than a frame. */
#define LINE_STEP_NS	(10 * SCALE_US)

static u32 frame_len(const struct source *s)
{
	u32 range = s->set.len_max - s->set.len + 1;
	u64 pick = s->sent;

	if (s->set.sizes == MODEL_SIZES_MIXED) {
		pick = (pick + 1) * 0x9e3779b97f4a7c15;
		pick = (pick ^ pick >> 31) * 0x9e3779b97f4a7c15 >> 32;
	}
	return s->set.len + pick % range;
}

static void write_headers(const struct source *s, u8 *frame, u32 len)
{
	const struct model_source *set = &s->set;
	u8 *ip = frame + ETH_HLEN + (set->vlan ? TAG_LEN : 0);
	u8 *udp = ip + 20;

	memcpy(frame, set->dst_mac, ETH_ALEN);
	memcpy(frame + ETH_ALEN, set->src_mac, ETH_ALEN);
	stl_be_p(frame + TAG_OFFSET, ETH_P_VLAN << 16 | set->vlan);
	stw_be_p(ip - 2, ETH_P_IP);

	stl_be_p(ip, 0x45000000 | (frame + len - ip));
	stl_be_p(ip + 4, (u32)s->sent << 16);
	stl_be_p(ip + 8, 64 << 24 | IP_PROTO_UDP << 16);
	stl_be_p(ip + 12, set->src_ip + (set->vary_ip ? s->flow : 0));
	stl_be_p(ip + 16, set->dst_ip);

	stw_be_p(udp, set->src_port + s->flow);
	stw_be_p(udp + 2, set->dst_port);
	stl_be_p(udp + 4, (frame + len - udp) << 16);
}

static void write_rest(const struct source *s, struct packet *p, u32 errors)
{
	u8 *ip = p->data + p->l3;
	u8 *udp = p->data + p->l4;
	u32 len = p->len - p->l4;
	u32 sum;

	model_payload_fill(udp + 8, len - 8, s->stream, s->sent);
	sum = parse_pseudo_sum(p) + net_checksum_add(len, udp);
	sum += !!(errors & MODEL_ERR_L4_CSUM);
	stw_be_p(udp + 6, net_checksum_finish_nozero(sum));
	sum = net_checksum_add(20, ip) + !!(errors & MODEL_ERR_IP_CSUM);
	stw_be_p(ip + 10, net_checksum_finish(sum));
}

static bool waits_for_port(const struct source *s)
{
	return s->set.pace < MODEL_PACE_TIMED;
}

/* Whether the line or a pause frame holds the next frame back for now */
static bool held_back(struct nic *n)
{
	struct source *s = &n->source;
	s64 now;

	if (s->set.pace != MODEL_PACE_LINE && !s->set.obeys_pause)
		return false;

	now = now_ns();
	if (s->set.obeys_pause && pause_asked_until(n) > now) {
		s->paused = true;
		timer_mod(s->line_timer, pause_asked_until(n));
		return true;
	}
	/* The line does not make up for a pause. */
	if (s->paused)
		s->line_free = MAX(s->line_free, now);
	s->paused = false;
	if (s->line_free <= now)
		return false;
	timer_mod_anticipate(s->line_timer,
			     MAX(s->line_free, now + LINE_STEP_NS));
	return true;
}

/* Offers the next number in the current flow. */
static bool offer(struct nic *n)
{
	struct source *s = &n->source;
	u32 errors = (s->sent + 1) % s->set.error_every ? 0 : s->set.errors;
	u8 frame[MODEL_MAX_FRAME];
	struct packet p = { .data = frame, .len = frame_len(s) };

	write_headers(s, frame, p.len);
	parse_headers(&p);
	if (waits_for_port(s) && !rx_would_take(n, &p))
		return false;
	write_rest(s, &p, errors);
	if (s->set.ether_type)
		stw_be_p(frame + p.l3 - 2, s->set.ether_type);
	rx_frame(n, frame, p.len, errors & MODEL_ERR_FRAME);
	if (s->set.pace == MODEL_PACE_LINE)
		link_occupy(n, &s->line_free, p.len);
	n->count.source_frames++;
	s->sent++;
	s->credit--;
	return true;
}

static bool finished(const struct source *s)
{
	return s->set.count && s->sent == s->set.count;
}

static void send_what_fits(struct nic *n)
{
	struct source *s = &n->source;
	u32 tries = MIN(s->set.flows, TURN_MISSES);
	u64 last = s->sent + TURN_FRAMES;
	u32 misses = 0;

	while (s->credit && !finished(s) && misses < tries && !held_back(n)) {
		if (s->sent == last) {
			timer_mod_anticipate(s->timer, now_ns() + SCALE_MS);
			return;
		}
		if (offer(n))
			misses = 0;
		else if (s->set.pace == MODEL_PACE_OVERLOAD)
			misses++;
		else
			return;
		s->flow = (s->flow + 1) % s->set.flows;
	}
}

/* Marks fall between refills, so a window holds whole ones. */
static void pass_marks(struct source *s)
{
	if (!s->marks_left || s->sent < s->next_mark)
		return;
	if (--s->marks_left)
		window_open();
	else
		window_close();
	s->next_mark = s->sent + s->set.window_frames;
}

static void rest(struct source *s)
{
	s64 now = now_ns();

	if (!s->resting)
		s->rest_ns = CLAMP(now - s->burst_start, MIN_REST_NS,
				   MAX_REST_NS);
	s->resting = true;
	/* Each tail write comes here again: the guest is still at work. */
	timer_mod(s->timer, now + s->rest_ns);
}

void source_resume(struct nic *n)
{
	struct source *s = &n->source;

	if (!n->count.source_running)
		return;
	send_what_fits(n);
	pass_marks(s);
	if (finished(s))
		source_stop(n);
	else if (!s->credit && !s->set.burst)
		rest(s);
}

static void start_burst(void *opaque)
{
	struct nic *n = opaque;
	struct source *s = &n->source;

	s->resting = false;
	s->burst_start = now_ns();
	s->credit = s->set.burst ?: s->set.count ?:
		    waits_for_port(s) ? ENDLESS_BURST : UINT64_MAX;
	if (s->set.pace == MODEL_PACE_LINE)
		s->line_free = MAX(s->line_free, s->burst_start);
	if (s->set.burst)
		timer_mod(s->timer,
			  s->burst_start + (s64)s->set.interval_us * SCALE_US);
	source_resume(n);
}

static void fill_defaults(const struct nic *n, struct model_source *set)
{
	static const u8 tester[] = { 0x02, 0x82, 0x59, 0x90, 0x00, 0xff };
	static const u8 unset[ETH_ALEN];

	set->len = set->len ?: MODEL_MIN_FRAME;
	set->len_max = set->len_max ?: set->len;
	set->flows = set->flows ?: 1;
	set->src_ip = set->src_ip ?: 0xc6120002;
	set->dst_ip = set->dst_ip ?: 0xc6130002;
	set->src_port = set->src_port ?: 1024;
	set->dst_port = set->dst_port ?: 9;
	set->error_every = set->error_every ?: 1;
	if (!memcmp(set->src_mac, unset, ETH_ALEN))
		memcpy(set->src_mac, tester, ETH_ALEN);
	if (memcmp(set->dst_mac, unset, ETH_ALEN))
		return;
	if (reg(n, RAR + 4) & RAH_VALID) {
		stl_le_p(set->dst_mac, reg(n, RAR));
		stw_le_p(set->dst_mac + 4, reg(n, RAR + 4));
	} else {
		mac_permanent_address(n, set->dst_mac);
	}
}

static bool valid(const struct model_source *set)
{
	return set->pace <= MODEL_PACE_LINE && set->obeys_pause <= 1 &&
	       set->sizes <= MODEL_SIZES_MIXED &&
	       set->len >= MODEL_MIN_FRAME && set->len <= set->len_max &&
	       set->len_max <= MODEL_MAX_FRAME &&
	       !set->burst == !set->interval_us && set->burst <= TURN_FRAMES &&
	       (set->burst || set->pace != MODEL_PACE_TIMED) &&
	       (!set->ether_type || set->pace >= MODEL_PACE_TIMED) &&
	       (set->src_port | set->dst_port | set->vlan |
		set->ether_type) <= UINT16_MAX &&
	       set->errors < MODEL_ERR_L4_CSUM * 2;
}

int source_start(struct nic *n, const struct model_source *wanted)
{
	static u32 runs;
	struct model_source set = *wanted;
	struct source *s = &n->source;

	fill_defaults(n, &set);
	if (!valid(&set))
		return -EINVAL;

	source_stop(n);
	*s = (struct source){
		.set = set,
		.timer = s->timer,
		.line_timer = s->line_timer,
		.stream = MODEL_SOURCE_STREAM +
			  runs++ % (UINT16_MAX - MODEL_SOURCE_STREAM),
		.next_mark = set.window_start,
		.marks_left = set.window_frames ? 2 : 0,
	};
	n->count.source_running = true;
	pass_marks(s);
	start_burst(n);
	return 0;
}

void source_stop(struct nic *n)
{
	n->count.source_running = false;
	timer_del(n->source.timer);
	timer_del(n->source.line_timer);
}

static void line_is_free(void *opaque)
{
	source_resume(opaque);
}

void source_init(struct nic *n)
{
	n->source.timer = timer_new_ns(QEMU_CLOCK_VIRTUAL, start_burst, n);
	n->source.line_timer = timer_new_ns(QEMU_CLOCK_VIRTUAL, line_is_free,
					    n);
}
