"""Every use of a name that a host does not promise to keep, in a file for each host.

When a new release of a host breaks gridpress, the repair belongs here.
"""
