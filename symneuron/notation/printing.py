def latex(t): return repr(t)
def plain(t, limit=None): return repr(t)
