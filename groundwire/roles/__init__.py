"""Who judges, plans and writes. Each role has one way for a capable model, one for a small one."""
