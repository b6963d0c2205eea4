"""Functions of torch tensors. All but `optional` import torch, so wait until the user has."""
