"""Publish events for home automation: pip install paho-mqtt; python examples/mqtt.py HOST PORT [VIDEO]"""

import json
import sys

from paho.mqtt.client import CallbackAPIVersion, Client

import handcue

client = Client(CallbackAPIVersion.VERSION2)
client.connect(sys.argv[1], int(sys.argv[2]))
client.loop_start()
for result in handcue.Recognizer().stream(sys.argv[3] if len(sys.argv) > 3 else 0):
    for event in result.events:
        client.publish("handcue/events", json.dumps(event.to_dict())).wait_for_publish(5)
client.disconnect()
