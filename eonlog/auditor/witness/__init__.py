"""A witness of other people's ledgers, as C2SP `tlog-witness` defines one."""
