"""A small network that has learnt from simulated series that spikes pass, storms fade and cycles recur.

It needs no training on a plant, so it carries short histories, and `auto`'s other members learn only to correct it.
"""
