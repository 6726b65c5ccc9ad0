"""With this folder on PYTHONPATH, a launcher's torch acts as on a machine with a GPU."""

import os
import sys

if "arcadelab.workers.launcher" in sys.orig_argv:
    import torch
    from torch.utils.backend_registration import _setup_privateuseone_for_python_backend

    _setup_privateuseone_for_python_backend()  # autograd's engine then starts threads, and refuses to run after a fork
    launcher = os.getpid()

    def start_cuda():
        assert os.getpid() != launcher, "CUDA does not survive a fork"

    torch.cuda._lazy_init = start_cuda
