### Messages that several parts share.

# What an error is about, such as a file or a worker, and then the error.
error_within = { $subject }: { $error }

language_name = English
page_title = loaderlab: why is my GPU idle?
help_lang = The language; the default is the system's

## In English, clap has words of its own for these.

help_usage = Usage:
help_commands = Commands
help_arguments = Arguments
help_options = Options
help_help = Print help
help_version = Print version
usage_misspelt = There is no { $name }. Did you mean { $nearest }?
usage_unknown = There is no { $name } here. --help lists what there is.
usage_missing = { $name } is missing. --help says what it is.
usage_conflict = { $name } cannot be given with { $other }.
usage_value = { $name } cannot be { $value }. --help says what it takes.
