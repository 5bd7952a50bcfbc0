"""Which animal or barn needs attention: the rules, what they find, and the alerts that follow."""
