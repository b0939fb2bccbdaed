// SPDX-License-Identifier: GPL-2.0
/*
 * A passive copper cable in the SFP+ cage: its EEPROM (SFF-8472), on an I2C bus
 * whose two lines the driver moves by hand. I2CCTL follows the stock driver.
 */
#include "nic.h"

#define ADDRESS		0xa0
#define READING		1
#define BASE_CHECKSUM	63

static const u8 eeprom[256] = {
	[0] = 0x03, 0x04, 0x21,		/* SFP+, with a copper pigtail */
	[8] = 0x04,			/* passive */
	[12] = 103,			/* times 100 MBd */
	[18] = 1,			/* metres */
	[20] = 'M', 'O', 'D', 'E', 'L',
};

static u8 eeprom_byte(u8 offset)
{
	u8 sum = 0;

	if (offset != BASE_CHECKSUM)
		return eeprom[offset];
	for (int i = 0; i < BASE_CHECKSUM; i++)
		sum += eeprom[i];
	return sum;
}

/* Returns the state after a byte from the host; idle if it is not for us. */
static enum i2c_state take_byte(struct i2c *bus)
{
	if (bus->state == I2C_OFFSET) {
		bus->offset = bus->byte;
		return I2C_WRITE;
	}
	if (bus->state != I2C_ADDRESS || (bus->byte & ~READING) != ADDRESS)
		return I2C_IDLE;
	return bus->byte & READING ? I2C_READ : I2C_OFFSET;
}

/* A byte takes nine clocks. In the last, its receiver pulls the line low. */
static void clock_rises(struct i2c *bus, bool data)
{
	if (++bus->clocks <= 8)
		bus->byte = bus->byte << 1 | data;
	else if (data)
		bus->state = I2C_IDLE;
}

static void clock_falls(struct i2c *bus)
{
	bus->clocks %= 9;
	if (bus->clocks < 8) {
		bus->pulls = bus->state == I2C_READ &&
			     !(eeprom_byte(bus->offset) & 0x80 >> bus->clocks);
	} else if (bus->state == I2C_READ) {
		bus->offset++;
		bus->pulls = false;
	} else {
		bus->state = take_byte(bus);
		bus->pulls = bus->state != I2C_IDLE;
	}
}

u32 sfp_read(const struct nic *n)
{
	u32 out = reg(n, I2CCTL) & (I2C_CLOCK_OUT | I2C_DATA_OUT);

	return out | (out & I2C_CLOCK_OUT ? I2C_CLOCK_IN : 0) |
	       (out & I2C_DATA_OUT && !n->i2c.pulls ? I2C_DATA_IN : 0);
}

void sfp_write(struct nic *n, u32 value)
{
	struct i2c *bus = &n->i2c;
	u32 before = sfp_read(n), after;
	bool data;

	reg_set(n, I2CCTL, value);
	after = sfp_read(n);
	data = after & I2C_DATA_IN;

	if (before & after & I2C_CLOCK_IN) {
		/* Data that moves under a high clock is a stop or a start. */
		if ((before ^ after) & I2C_DATA_IN) {
			bus->state = data ? I2C_IDLE : I2C_ADDRESS;
			bus->clocks = 0;
		}
	} else if (after & I2C_CLOCK_IN) {
		clock_rises(bus, data);
	} else if (before & I2C_CLOCK_IN) {
		clock_falls(bus);
	}
}
