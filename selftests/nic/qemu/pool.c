// SPDX-License-Identifier: GPL-2.0
/*
 * Which pools get a frame: from the wire (7.8.3.3), or from another pool
 * (7.8.3.4). A set of pools has a bit for each.
 */
#include "iov.h"

static u64 receiving(const struct nic *n)
{
	return reg_pools(n, PFVFRE);
}

static bool replicates(const struct nic *n)
{
	return reg(n, VT_CTL) & VT_CTL_REPLICATE;
}

/* 8.2.2.22.23; the stock driver knows no promiscuous pool on an 82599. */
static u64 accepting(const struct nic *n, u32 kind)
{
	u64 pools = 0;

	if (n->card->mac == MAC_82599)
		kind &= ~(L2FLT_ALL_UNICAST | L2FLT_ALL_VLANS);
	for (int i = 0; i < POOLS; i++)
		if (reg(n, PFVML2FLT + i * 4) & kind)
			pools |= BIT_ULL(i);
	return pools;
}

static u64 default_pool(const struct nic *n)
{
	u32 control = reg(n, VT_CTL);

	if (control & VT_CTL_NO_DEFAULT)
		return 0;
	return BIT_ULL(extract32(control, 7, 6));
}

/* By the exact filters, whether or not those pools receive */
u64 pools_of_address(const struct nic *n, const u8 *addr)
{
	u64 pools = 0;

	for (int i = 0; i < UNICAST_FILTERS; i++)
		if (filter_has_address(n, i, addr))
			pools |= reg_pools(n, MPSAR + i * 8);
	return pools;
}

/* The members of a tagged frame's VLAN (8.2.2.22.24, 8.2.2.22.25) */
u64 pools_of_vlan(const struct nic *n, const struct packet *p)
{
	u32 id = lduw_be_p(p->data + ETH_HLEN) & VLAN_VID_MASK;
	u64 pools = 0;

	for (int i = 0; i < VLAN_POOL_FILTERS; i++) {
		u32 filter = reg(n, PFVLVF + i * 4);

		if (filter & PFVLVF_ENABLE && (filter & VLAN_VID_MASK) == id)
			pools |= reg_pools(n, PFVLVFB + i * 8);
	}
	return pools;
}

static u64 vlan_group(const struct nic *n, const struct packet *p)
{
	if (!(reg(n, VLNCTRL) & VLNCTRL_FILTER))
		return UINT64_MAX;
	if (!p->tagged)
		return accepting(n, L2FLT_UNTAGGED);
	return pools_of_vlan(n, p) | accepting(n, L2FLT_ALL_VLANS);
}

/* The steps that look at the destination, which are alike in both directions */
static u64 by_destination(const struct nic *n, const u8 *addr)
{
	u64 pools = pools_of_address(n, addr) & receiving(n);

	if (!is_multicast_ether_addr(addr)) {
		if (!pools && filter_hashed(n, PFUTA, addr))
			pools = accepting(n, L2FLT_UTA);
		if (replicates(n))
			pools |= accepting(n, L2FLT_ALL_UNICAST);
		return pools;
	}
	if (!replicates(n))
		return pools;
	if (is_broadcast_ether_addr(addr))
		return pools | accepting(n, L2FLT_BROADCAST);
	if (!pools && filter_hashed(n, MTA, addr))
		pools = accepting(n, L2FLT_MTA);
	return pools | accepting(n, L2FLT_ALL_MULTICAST);
}

static u64 by_ether_type(const struct nic *n, const struct packet *p)
{
	const u32 wanted = ETQF_ENABLE | ETQF_POOL_ENABLE;

	for (int i = 0; i < TYPE_FILTERS; i++) {
		u32 filter = reg(n, ETQF + i * 4);

		if ((filter & wanted) == wanted &&
		    (u16)filter == packet_ether_type(p))
			return BIT_ULL(extract32(filter, 20, 6));
	}
	return 0;
}

/* For a frame that has passed the port's own filters */
u64 pools_from_wire(const struct nic *n, const struct packet *p)
{
	u64 pruned = n->card->mac == MAC_X550 ? reg_pools(n, PFFLP) : 0;
	u64 pools = by_destination(n, p->data) & vlan_group(n, p);

	pools = by_ether_type(n, p) ?: pools ?: default_pool(n);
	if (pruned)
		pools &= ~(pruned & pools_of_address(n, p->data + ETH_ALEN));
	return pools & receiving(n);
}

/*
 * 7.8.3.4 gives the default pool a multicast frame that finds no other. The
 * steps in 7.8.3.4.1 leave that out, but it is the less helpful reading.
 */
u64 pools_from_pool(const struct nic *n, const struct packet *p, u32 sender)
{
	u64 allowed = ~BIT_ULL(sender) | reg_pools(n, PFVMTXSW);
	u64 pools = by_destination(n, p->data) & allowed & vlan_group(n, p);

	if (!pools && is_multicast_ether_addr(p->data))
		pools = default_pool(n) & allowed;
	return pools & receiving(n);
}
