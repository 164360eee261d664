"""The worksheet functions and their arguments, in the order of addin/PermimpFunctions.bas."""

FUNCTIONS = ("PERMIMP", "PERMIMP_METRICS", "PERMIMP_SUMMARY", "PERMIMP_STABILITY")
MAIN_OPTIONS = ("target", "features", "model", "scoring", "repeats", "test_size", "seed")
# Each argument's help in the Function Wizard.
ARGUMENTS = {
    "data": "excel.function.data",
    **{name: f"options.help.{name}" for name in MAIN_OPTIONS},
    "options": "excel.function.options",
}
