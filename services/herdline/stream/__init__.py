"""The process that feeds Kafka's readings to the pipeline."""
