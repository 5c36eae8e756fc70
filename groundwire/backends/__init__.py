"""Everything that touches a model, a service or a disk. Heavy packages load on first use."""
