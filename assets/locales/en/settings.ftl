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
