"""Looking up definitions by name. The ranking stage keeps what this reads up to date."""
