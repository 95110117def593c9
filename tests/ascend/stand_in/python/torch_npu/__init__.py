"""Gives PyTorch a device `npu`. backend.cpp, which the project's library takes in, is the rest."""

import types

import torch

torch.utils.rename_privateuse1_backend("npu")
npu = types.ModuleType("torch.npu")
npu.is_available = npu.is_initialized = lambda: True
npu.device_count = lambda: 2
npu.current_device = lambda: 0
npu._is_in_bad_fork = lambda: False
npu.manual_seed_all = lambda seed: None
npu.get_amp_supported_dtype = list
torch._register_device_module("npu", npu)
torch.utils.generate_methods_for_privateuse1_backend()
