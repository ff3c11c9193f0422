# What `kitbag lint` asks of this kit, beyond what agents require. These are warnings, unless --strict is given.

# The defaults.
# budgets:
#   rules: 8192 # bytes that an agent loads in every conversation
#   description: { min: 80, max: 1024 } # characters for one skill
#   descriptions: 12000 # characters for all skills together

# A skill that writes, sends or alters git says where it stops, and what it must not do. Add yours to `only`.
sections:
  require: [Stop point, Never]
  only: [brain-capture, code-review, plan-status, session-retro]

# The program beside this kit, whose tests hold made-up credentials.
ignore: [src, tests]
