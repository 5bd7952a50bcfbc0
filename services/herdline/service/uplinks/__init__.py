"""LoRaWAN uplinks, and the device types that make readings of them."""
