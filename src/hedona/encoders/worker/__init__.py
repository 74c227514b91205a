"""The process that runs pretrained networks. PyTorch stays out of the caller, where it could clash with LightGBM."""
