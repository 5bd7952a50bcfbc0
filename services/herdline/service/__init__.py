"""What a caller can ask for, behind gRPC, REST and the CLI alike."""
