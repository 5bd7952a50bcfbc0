"""The gRPC and REST servers."""
