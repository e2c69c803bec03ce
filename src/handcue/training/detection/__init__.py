"""Training YOLOv4, YOLOv3 and SSD on boxes."""
