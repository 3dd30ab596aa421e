import json
import sys

args = json.load(sys.stdin)
json.dump({"words": len(args["text"].split())}, sys.stdout)
