"""The JSON of ICAR Animal Data Exchange (ADE): the parts of its resources that Herdline reads and writes."""
