"""Private. What earlier sessions taught: their records, the facts kept from them, and recall."""
