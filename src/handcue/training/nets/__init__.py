"""The networks. Each takes a batch of uint8 pictures, ``(N, H, W, 3)``, as inference prepares them."""
