"""Tensors, queues, copies and synchronisation."""
