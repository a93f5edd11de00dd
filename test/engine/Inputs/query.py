"""query.py REPORT EXPRESSION: prints the expression, over the report's fields."""
import json
import sys

with open(sys.argv[1]) as report:
    print(eval(sys.argv[2], json.load(report)))
