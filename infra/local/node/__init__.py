"""A real Kubernetes node on one Debian machine, with no Docker and no registry, for `make test-pods`."""
