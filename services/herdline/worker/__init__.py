"""Work that runs on a schedule, beside the stream."""
