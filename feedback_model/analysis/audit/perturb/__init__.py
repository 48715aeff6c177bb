"""Damaged and restyled copies of real replies: the probes of an audit. Nothing here scores anything."""
