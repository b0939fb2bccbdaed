/* SPDX-License-Identifier: GPL-2.0 */
/*
 * One port of the emulated card. Everything runs under QEMU's big lock, and
 * every timer on the virtual clock.
 *
 * Section numbers in the model are those of the X550 datasheet (333369-009).
 */
#ifndef MODEL_NIC_H
#define MODEL_NIC_H

#include "qemu/osdep.h"
#include "hw/pci/pci_device.h"
#include "net/checksum.h"
#include "net/eth.h"
#include "qemu/bitops.h"
#include "qemu/timer.h"

#include "ctl.h"
#include "iov_regs.h"
#include "regs.h"

typedef __u8 u8;
typedef __u16 u16;
typedef __u32 u32;
typedef uint64_t u64;
typedef int64_t s64;

#define CRC_LEN		4
#define STAMP_LEN	8
#define TAG_LEN		4
#define TAG_OFFSET	12
#define RSC_FLOWS	4
#define FULL_MBPS	10000

struct card {
	const char *name;
	u16 id;
	u16 vf_id;
	enum { MAC_82599, MAC_X540, MAC_X550 } mac;
	enum {
		MEDIUM_BACKPLANE,
		MEDIUM_SFP,
		MEDIUM_COPPER,
		MEDIUM_KR,	/* the X553's backplane, behind its firmware */
		MEDIUM_ADMIN,	/* the E610's copper, behind its firmware */
	} medium;
	u32 rx_buffer_kb;
};

struct desc {
	u64 lo;
	u64 hi;
};

/* The descriptors from @head up to @tail are the NIC's. */
struct ring {
	u32 block;		/* offset of its registers */
	u32 index;
	struct vf *vf;		/* whose it is; NULL for the PF's */
	bool tx;
	bool enabled;
	bool polled;		/* the driver has read that it is */
	s64 enabled_at;
	u64 base;
	u32 size;
	u32 head;
	u32 tail;
	struct desc *seen;	/* each descriptor as the tail passed it */
};

struct tx_context {
	bool valid;
	bool ip4;
	u8 l4_type;
	u32 mac_len;
	u32 ip_len;
	u32 l4_len;
	u32 mss;
	u16 vlan;
};

struct tx_queue {
	struct ring ring;
	struct tx_context context[2];
	s64 *due;		/* per descriptor: when the lag has passed */
	u32 reported;		/* the slot after the last write-back */
	u32 unreported;		/* descriptors sent since then */
	u32 since_rs;
	u32 frames;		/* whole ones between head and tail */
	u32 fault;		/* LVMMC_*, for the frame being sent */
	bool stopping;		/* the driver has cleared ENABLE */
	bool hung;
};

/* A received frame, and what the port has found out about it */
struct packet {
	u8 *data;
	u32 len;
	bool broken;		/* it has a MAC error */
	bool tagged;
	u32 l3;			/* offsets; 0 if there is no such header */
	u32 l4;
	u32 end;		/* of the IP datagram */
	u8 proto;
	u32 type;		/* RXD_IP4..., and the RSS type */
	u32 hash;
	u32 status;		/* checksum results */
	u64 pools;		/* each gets a copy; 0 without pools */
	u32 pool;		/* of this copy */
	u32 queue;
	bool unwanted;		/* a drop rule chose the queue */
	u32 fifo_room;		/* bytes of the packet buffer */
	u64 stamp;		/* with RXD_TSIP in @status */
};

/* A frame, or several coalesced ones, on the way into an Rx ring */
struct rx_chain {
	struct packet packet;
	u16 vlan;
	u32 written;		/* bytes */
	u32 frames;
	u32 wire_bytes;
	bool coalescing;
	u8 starts[16];	/* frames that start in each buffer */
};

struct rx_queue {
	struct ring ring;
	u32 unreaped;
	u8 pfqde;		/* the PF's settings for it */
	bool filled;		/* since it was enabled */
	struct rx_chain rsc[RSC_FLOWS];
	u32 rsc_flows;
	u32 rsc_descs;		/* promised to them */
};

struct vector {
	struct nic *nic;
	QEMUTimer *timer;
	s64 not_before;
};

struct irq {
	struct vector vector[VECTORS];
	u64 pending;
	u64 enabled;
	u32 other_pending;
	u32 other_enabled;
	bool asserted;		/* without MSI-X */
};

struct pause {
	QEMUTimer *timer;
	s64 until;		/* when the last XOFF runs out */
	bool held;		/* the partner renews it before that */
	bool congested;		/* this port keeps sending XOFF */
	s64 sent_until;		/* when its last XOFF runs out */
};

struct phy {
	u16 number;		/* of the register last addressed */
	u16 offer;
	u16 offer_1g;
	u16 offer_10g;
	bool off;
};

struct kr {
	u32 control;
	u32 pause;
};

/* The E610's admin interface, and what its firmware remembers */
struct admin {
	u32 control;
	u8 desc[ADMIN_DESC_LEN];
	u8 buffer[ADMIN_BUFFER_LEN];
	u64 kinds;		/* of link that the PHY offers */
	u8 abilities;
	u16 muted;		/* the causes of events */
	bool wants_events;
	bool event;		/* one is waiting to be read */
	bool was_up;
};

enum i2c_state { I2C_IDLE, I2C_ADDRESS, I2C_OFFSET, I2C_WRITE, I2C_READ };

/* The module's end of the bus */
struct i2c {
	enum i2c_state state;
	u32 clocks;		/* of this byte */
	u8 byte;
	u8 offset;
	bool pulls;		/* the data line low */
};

struct source {
	struct model_source set;
	QEMUTimer *timer;	/* for the next burst */
	QEMUTimer *line_timer;	/* for the next frame */
	s64 line_free;		/* when the last frame has arrived */
	bool paused;
	bool resting;
	u16 stream;
	u32 flow;
	u64 sent;
	u64 credit;		/* frames left of this burst */
	s64 burst_start;
	s64 rest_ns;
	u64 next_mark;
	u32 marks_left;
};

struct sink {
	struct model_sink want;
	GHashTable *streams;
	u32 last_len;
	u8 last[MODEL_MAX_FRAME];
};

struct nic {
	PCIDevice pci;
	MemoryRegion bar;
	MemoryRegion msix_bar;
	char *card_name;
	const struct card *card;
	u32 port;
	bool frozen;		/* by a fatal PCIe error, until a bus reset */
	u32 regs[REGS_SIZE / 4];
	u32 knob[MODEL_KNOBS];
	struct model_counters count;

	u32 mbps;		/* as trained; 0 while it is not */
	s64 line_free;		/* when the last frame has left */
	QEMUTimer *link_timer;
	struct phy phy;
	struct kr kr;
	struct admin admin;
	struct i2c i2c;
	struct pause pause;
	s64 systime_zero;
	u32 tuples_written;	/* no filter from here on is enabled */
	GHashTable *fdir;
	struct irq irq;
	struct tx_queue txq[QUEUES];
	QEMUTimer *tx_timer;
	u32 tx_turn;		/* the queue that is served next */
	u64 last_buffer;	/* the address last read for a frame */
	struct rx_queue rxq[QUEUES];
	GQueue fifo;		/* the packet buffer */
	u32 fifo_bytes;
	QEMUTimer *rsc_timer;
	struct source source;
	struct sink sink;
	struct vf *vf[VFS];
	u32 vf_queues;		/* of each kind that a VF has */
};

extern struct nic *nic_ports[MODEL_PORTS];

static inline u32 reg(const struct nic *n, u32 offset)
{
	return n->regs[offset / 4];
}

static inline void reg_set(struct nic *n, u32 offset, u32 value)
{
	n->regs[offset / 4] = value;
}

/* Entry @i of a table of bytes, or of bits, that spans registers */
static inline u8 reg_byte(const struct nic *n, u32 table, u32 i)
{
	return reg(n, table + i) >> i % 4 * 8;
}

static inline bool reg_bit(const struct nic *n, u32 table, u32 i)
{
	return reg_byte(n, table, i / 8) >> i % 8 & 1;
}

static inline bool within(u32 offset, u32 start, u32 len)
{
	return offset - start < len;
}

static inline s64 now_ns(void)
{
	return qemu_clock_get_ns(QEMU_CLOCK_VIRTUAL);
}

static inline u32 ring_next(const struct ring *r, u32 slot)
{
	return slot + 1 == r->size ? 0 : slot + 1;
}

static inline u32 ring_span(const struct ring *r, u32 from, u32 to)
{
	return to >= from ? to - from : to + r->size - from;
}

/* card.c */
const struct card *card_find(const char *name);

/* pci.c */
int pci_report_error(struct nic *n, u32 error);

/* nvm.c */
u16 nvm_word(const struct nic *n, u32 word);
bool nvm_read_flash(const struct nic *n, u32 offset, u8 *data, u32 len);

/* firmware.c */
void firmware_command(struct nic *n);

/* kr.c */
void kr_reset(struct nic *n);
u32 kr_read(const struct nic *n, u16 address);
void kr_write(struct nic *n, u16 address, u32 value);
u32 kr_negotiate(const struct nic *n, u32 best);

/* admin.c */
u32 admin_read(struct nic *n, u32 offset);
void admin_write(struct nic *n, u32 offset, u32 value);

/* admin_link.c */
void admin_link_reset(struct nic *n);
bool admin_link_command(struct nic *n, u16 opcode, u8 *params);
u16 admin_link_event(struct nic *n);
void admin_link_update(struct nic *n);
u32 admin_link_negotiate(const struct nic *n, u32 best);

/* sfp.c */
u32 sfp_read(const struct nic *n);
void sfp_write(struct nic *n, u32 value);

/* phy.c */
void phy_reset(struct nic *n);
void phy_command(struct nic *n);
u32 phy_negotiate(const struct nic *n, u32 best);

/* systime.c */
u64 systime_now(const struct nic *n);
void systime_latch(struct nic *n);
void systime_set(struct nic *n);
bool systime_stamps(const struct nic *n, const struct packet *p);

/* mac.c */
extern const MemoryRegionOps mac_ops;
void mac_reset(struct nic *n);
u32 mac_peek(struct nic *n, u32 offset);
void mac_permanent_address(const struct nic *n, u8 *addr);

/* link.c */
void link_init(struct nic *n);
void link_retrain(struct nic *n);
void link_update(struct nic *n);
bool link_looped(const struct nic *n);
u32 link_mbps(const struct nic *n);
u32 link_status(const struct nic *n);
s64 link_ns(const struct nic *n, u32 bytes);
bool link_is_timed(const struct nic *n);
void link_occupy(const struct nic *n, s64 *free, u32 len);
void link_send(struct nic *n, u8 *frame, u32 len, bool broken);

/* pause.c */
void pause_init(struct nic *n);
void pause_reset(struct nic *n);
void pause_update(struct nic *n);
bool pause_active(const struct nic *n);
bool pause_receive(struct nic *n, const struct packet *p);
void pause_watch_buffer(struct nic *n);
s64 pause_asked_until(const struct nic *n);

/* irq.c */
void irq_init(struct nic *n);
void irq_reset(struct nic *n);
bool irq_read(struct nic *n, u32 offset, u32 *value);
bool irq_write(struct nic *n, u32 offset, u32 value);
void irq_queue(struct nic *n, const struct ring *r);
void irq_other(struct nic *n, u32 cause);
s64 irq_eitr_ns(const struct nic *n, u32 eitr);
s64 irq_interval(const struct nic *n, const struct ring *r);

/* violation.c */
void violation(struct nic *n, enum model_violation kind, const char *fmt, ...)
	G_GNUC_PRINTF(3, 4);

/* dma.c */
bool dma_allowed(const struct nic *n);
bool dma_allowed_for(const struct nic *n, const struct ring *r);
bool dma_get(struct nic *n, const struct ring *r, u64 addr, void *buf, u32 len);
bool dma_put(struct nic *n, const struct ring *r, u64 addr, const void *buf,
	     u32 len);
enum model_access dma_try_write(struct nic *n, u64 addr);
void dma_put_desc(struct nic *n, const struct ring *r, u64 addr, struct desc d);

/* ring.c */
u32 ring_read(struct nic *n, struct ring *r, u32 field);
void ring_write(struct nic *n, struct ring *r, u32 field, u32 value);
void ring_stop(struct ring *r);
bool ring_take(struct nic *n, struct ring *r, u32 tail);
void ring_verify(struct nic *n, struct ring *r, u32 slot);
void ring_write_back(struct nic *n, struct ring *r, u32 slot, struct desc d);

/* tx.c */
void tx_init(struct nic *n);
void tx_reset(struct nic *n);
void tx_write(struct nic *n, struct tx_queue *q, u32 field, u32 value);
void tx_halt(struct nic *n, struct tx_queue *q);
void tx_resume(struct nic *n);
void tx_hang_queues(struct nic *n, bool hung);

/* offload.c */
void offload_context(struct tx_queue *q, struct desc d);
bool offload_send(struct nic *n, struct tx_queue *q, u64 cmd, u8 *data,
		  u32 len);

/* parse.c */
void parse_headers(struct packet *p);
u32 parse_pseudo_sum(const struct packet *p);
void parse_checksums(const struct nic *n, struct packet *p);
u32 sctp_crc(u8 *sctp, u32 len);
u32 frame_crc(const u8 *frame, u32 len);

/* filter.c */
bool filter_fits(const struct nic *n, const struct packet *p);
bool filter_has_address(const struct nic *n, u32 filter, const u8 *addr);
bool filter_hashed(const struct nic *n, u32 table, const u8 *addr);
void filter_choose(struct packet *p, u32 queue);
void filter_queue(struct nic *n, struct packet *p);
bool filter_steer(struct nic *n, struct packet *p);
bool filter_next_copy(struct nic *n, struct packet *p);

/* tuple.c */
void tuple_steer(struct nic *n, struct packet *p);

/* fdir.c */
void fdir_init(struct nic *n);
void fdir_reset(struct nic *n);
void fdir_control(struct nic *n, u32 value);
void fdir_command(struct nic *n);
void fdir_steer(const struct nic *n, struct packet *p);
void fdir_count(struct nic *n, const struct packet *p);

/* rx.c */
void rx_init(struct nic *n);
void rx_reset(struct nic *n);
void rx_write(struct nic *n, struct rx_queue *q, u32 field, u32 value);
void rx_halt(struct nic *n, struct rx_queue *q);
void rx_resume(struct nic *n);
bool rx_would_take(struct nic *n, struct packet *p);
void rx_frame(struct nic *n, u8 *frame, u32 len, bool broken);
void rx_switched(struct nic *n, struct packet *p);
u32 rx_buffer_size(const struct nic *n, const struct rx_queue *q);
void rx_write_chains(struct nic *n, struct rx_queue *q, struct rx_chain *chains,
		     u32 count);

/* rsc.c */
void rsc_init(struct nic *n);
bool rsc_take(struct nic *n, struct rx_queue *q, const struct rx_chain *c);
void rsc_flush(struct nic *n, struct rx_queue *q);
void rsc_discard(struct nic *n, struct rx_queue *q);

/* stats.c */
bool stats_clear_on_read(u32 offset);
void stats_add(struct nic *n, u32 offset, u32 amount);
void stats_received(struct nic *n, const struct packet *p);
void stats_delivered(struct nic *n, u32 queue, u32 len);
void stats_vf_received(struct nic *n, u32 pool, const struct packet *p);
void stats_vf_sent(struct nic *n, u32 pool, u32 len);
void stats_dropped(struct nic *n, u32 queue);
void stats_on_wire(struct nic *n, const u8 *frame, u32 len);
void stats_sent(struct nic *n, u32 queue, const u8 *frame, u32 len);

/* source.c */
void source_init(struct nic *n);
int source_start(struct nic *n, const struct model_source *set);
void source_stop(struct nic *n);
void source_resume(struct nic *n);

/* sink.c */
void sink_init(struct nic *n);
void sink_forget(struct nic *n);
void sink_frame(struct nic *n, const u8 *frame, u32 len);

/* window.c */
void window_open(void);
void window_close(void);
const struct model_window *window_result(void);

/* probe.c */
bool probe_load(const char *path, Error **errp);
void probe_window(const struct model_window *result);
void probe_dma(struct nic *n, u64 addr, u32 len, bool write);
void probe_tail(const struct nic *n, const struct ring *r);

#endif
