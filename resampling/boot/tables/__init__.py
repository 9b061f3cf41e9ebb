"""Score tables are read here, as people keep them, into the arrays of a `Study`.

    find files (`files`) → parse each with a library (`formats`) → add columns from paths (`files`)
    → reshape (`reshaping`) → assign roles (`roles`) → load, join and check the rows (`rows`)
    → cut them into groups

A role comes from an option, a documented name or rule, or a log's own header. Anything else is a
question, and all open questions are raised together. `sources` ties together the steps up
to reshaping, and `read` the rest.
"""
