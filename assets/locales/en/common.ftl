### Messages that several parts share.

# What an error is about, such as a file or a worker, and then the error.
error_within = { $subject }: { $error }
