### Settings that are unknown or not allowed.

group_data = Data
group_loader = Loader
group_simulated = Simulated costs
group_training = Training

setting_unknown = There is no setting { $name }. The settings are: { $names }.
setting_misspelt = There is no setting { $name }. Did you mean { $nearest }? The settings are: { $names }.
setting_refused = { $name } cannot be { $value }: { $cause }
setting_out_of_range = { $name } cannot be { $value }: it must be { $allowed }.
stored_size_needs_encoding = stored_size={ $size } needs encoding=png or encoding=jpeg.

## What a setting accepts.

allowed_flag = true or false
allowed_whole = a whole number from { $least } to { $most }
allowed_whole_or = { $word }, or a whole number from { $least } to { $most }
allowed_number = a number from { $least } to { $most }
allowed_word = one of { $words }
allowed_augments = none, or a comma list of { $words }
allowed_layers = auto, a preset or a layer list
allowed_text = text
simulated_gpu_needs_dry_run = gpu_step_ms puts a simulated GPU in place of training. Set dry_run=true too, or gpu_step_ms=0.
simulated_gpu_needs_one_trainer = Trainers cannot share the simulated GPU. Set trainers=1, or gpu_step_ms=0.
min_seconds_with_schedule = A schedule or lookahead has to know the run's length, which min_seconds leaves open. Use seconds instead.
augments_clash = augment cannot have both { $first } and { $second }, as each does the other's job. Leave one out.
