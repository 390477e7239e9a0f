"""Every use of a host's private names, in a module for each host. A new release of a host can break only these."""
