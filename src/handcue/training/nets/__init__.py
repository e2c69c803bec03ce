"""The networks. Each takes a batch of uint8 pictures, ``(N, H, W, C)``, as inference prepares them."""
