"""Runs ops on the samples in PyTorch's own operator database."""
