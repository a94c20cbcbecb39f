# Rates the bot that train.py has trained, under the default rules.
partners: same
deals: 200
bots:
  - name: learned
    command: grabuge-bot bot.py
  - greedy
  - book
  - planner
