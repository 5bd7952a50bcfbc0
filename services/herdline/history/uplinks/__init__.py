"""What LoRaWAN uplinks need beside their readings."""
