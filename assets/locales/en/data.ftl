### Data sets, files and workers. A message that starts in lower case follows the name of a file or a worker
### and a colon. $error, $cause and $reason are another error's text, often the system's or a library's.

## Data sets

dataset_storage = Stored as { $format ->
        [sample] built-in PNGs
        [binary] binary batches
        [python] Python batches
        [parquet] parquet
        [idx] idx files
       *[images] folders of images
    }, { $megabytes } MB, { $storage ->
        [memory] held in memory
        [files] read from their files for every batch
       *[both] of which { $in_files ->
            [one] { $in_files } is read from its file
           *[other] { $in_files } are read from their files
        } for every batch
    }.
dataset_file_too_large = it is { $megabytes } MB, and the limit is { $limit } MB. Use a part of it, or folders of images, which stay on disk
dataset_archive_too_large = it unpacks to at least { $megabytes } MB, and the limit is { $limit } MB. Use a part of it, or folders of images, which stay on disk
dataset_images_too_large = the images unpack to at least { $megabytes } MB, and the limit is { $limit } MB. Use a part of it, or folders of images, which stay on disk
dataset_table_too_large = it is beyond the limits for a table, { $millions } million cells and { $megabytes } MB a line. Keep only the file names and the labels, a row for each image
dataset_too_many_files = it has more than { $limit } files, which is the limit. Use a part of it
dataset_file_changed = the file has changed since it was opened. Open the data again
dataset_wrong_image_size = an image has { $bytes } { $bytes ->
        [one] byte
       *[other] bytes
    }, not { $expected }
dataset_sample_damaged = sample.bin, the built-in data, is damaged or cut off; reload the page, or use Open data

## Pictures. $format is a name such as PNG.

picture_is_folder = it is a folder, not a picture
picture_unsupported = { $format } images are not supported; convert it to JPEG or PNG
picture_not_png_or_jpeg = it is not a PNG, JPEG, WebP, BMP, TIFF or PPM image
picture_too_large = the image is { $width } × { $height } pixels, and the limit is { $megapixels } megapixels and { $side } a side; scale it down
picture_too_many_bytes = its pixels take over { $limit } MB, which is the limit for { $format }; scale it down
picture_damaged = the { $format } is damaged or cut off ({ $cause })
picture_no_end_marker = the JPEG is damaged or cut off (it has no end marker)
picture_out_of_memory = there is not enough memory to decode the image
picture_cannot_encode = an image could not be encoded: { $cause }

## The reader's progress, and names for what it reads

reader_listing = Listing { $file }
reader_reading = Reading { $file }
reader_unnamed_files = your files
reader_row = { $file }, row { $number }
# Stands in a list of files for a group of loose images.
reader_image_count = { $images } { $images ->
        [one] image
       *[other] images
    }
# A list of files or classes that is too long to show whole.
reader_list_and_more = { $names } and { $more } more

## Notes on what the reader decided. $files, $others and $classes are lists.

reader_partly_checked = To open quickly, most images were checked only at their start and end. One that is damaged in between ends the run with its name.
reader_opened_one = Opened { $opened }, and passed over { $others }.
reader_other_batches = Passed over { $files }, as part of another data set.
reader_partial_dataset = This is only a part of the data set. Missing: { $files }.
reader_classes_assumed = The files do not name their classes, so the names are taken to be CIFAR-10's.
reader_classes_numbered = The files do not name their classes, so they go by number.
reader_classes_untrained = Some classes have no training images: { $classes }.
reader_validation_unused = There is a test split, so the { $images } validation { $images ->
        [one] image is
       *[other] images are
    } not used.
reader_no_test_images = There is no test split and too few images to hold out a tenth, so accuracy is not measured.
reader_held_out = There is no separate test split, so a seeded tenth ({ $held } of { $images }) is held out.

## Why a file cannot be used

reader_empty_file = the file is empty
reader_web_page = it is a web page (HTML), not data; a download may have saved an error page. Download it again
reader_lfs_pointer = it is a Git LFS pointer, not the data. Run `git lfs pull`
reader_unknown_file = it is not an image, a CIFAR batch, parquet or an idx file
reader_not_an_image = it is not an image
reader_outside_classes = it is not in a class folder
reader_no_labels = it has no labelled images
reader_out_of_memory = there is not enough memory to read it
reader_cut_off = it is cut off, as after a download that did not finish. Get it again
reader_damaged = it is damaged or cut off ({ $error }). Get it again
reader_longer_than_listed = it is damaged or cut off (it is longer than the archive says). Get it again
reader_not_tar = it is damaged or cut off (it does not read as a tar archive). Get it again
reader_unsupported_archive = { $format } archives are not supported. Unpack it first
reader_unsupported_zip = this kind of zip is not supported ({ $cause }). Unpack it first
reader_nested_archive = it is an archive inside an archive. Unpack the outer one first
reader_special_file = it is a link or a special file. Unpack the archive first
reader_batch_cut_off = it is cut off, or is not a CIFAR batch: its { $bytes } { $bytes ->
        [one] byte is
       *[other] bytes are
    } not a whole number of { $image_bytes }-byte images. Get it again
reader_pickle_damaged = the pickle is damaged or cut off. Get it again
reader_pickle_not_batch = the pickle is not a CIFAR batch: a dict of `labels`, a list of N numbers, and `data`, an N × 3072 array of bytes
reader_parquet_damaged = the parquet file is damaged or cut off ({ $cause }). Get it again
reader_parquet_page_outside = a page lies outside the file
reader_parquet_inconsistent = the parquet file is damaged or cut off ({ $fault ->
        [image_type] the image column changes its type
        [label_type] the label column changes its type
        [lengths] its columns differ in length
        [missing] a column is missing
       *[outside] a column lies outside the file
    }). Get it again
reader_parquet_columns = it needs a column of images and a `label` column, but has { $columns }. The labels setting can name another column
reader_parquet_compression = its compression is not supported. Write it again with snappy, zstd, lz4, gzip or none
reader_row_without_image = the row holds no image, or only a path to one

## Why a data set cannot be opened

reader_url_needs_page = { $location }: only the page opens a URL. Download it and give its path
reader_no_data = { $name }: no data found. Open CIFAR batches, parquet, or a folder of images for each class
reader_no_data_because = { $name }: no data found ({ $file }: { $reason }). Open CIFAR batches, parquet, or a folder of images for each class
reader_no_usable_image = it holds no usable image
reader_no_usable_image_because = it holds no usable image ({ $file }: { $reason })
reader_batch_missing = { $file } is missing. Get it again, or open it with the others
reader_label_out_of_range = image { $number } has label { $label }, which is out of range: { $classes ->
        [one] the only class is { $last }
       *[other] the { $classes } classes are 0 to { $last }
    }
reader_label_not_in_list = image { $number } has label { $label }, which is out of range: { $classes ->
        [one] the only class in { $list } is { $last }
       *[other] the { $classes } classes in { $list } are 0 to { $last }
    }
reader_too_few_classes = put the images in a folder for each class, two or more, such as pets/cat and pets/dog, and open the folder that holds those. Or put a CSV of file names and labels beside them
reader_too_few_classes_and_skipped = put the images in a folder for each class, two or more, such as pets/cat and pets/dog, and open the folder that holds those. Or put a CSV of file names and labels beside them. Also, { $file }: { $reason }
reader_empty_class = { $folder }: the class is empty, with no usable image. Add PNG or JPEG files, or remove the folder
reader_empty_class_because = { $folder }: the class is empty, with no usable image ({ $file }: { $reason }). Add PNG or JPEG files, or remove the folder
reader_class_not_in_training = { $file }: the class "{ $class }" is empty in training: there is no { $folder }
reader_given_sample = the sample needs no reader
reader_ended_early = it ended early
reader_died = the data reader stopped: { $error }
reader_died_reading = { $file }: it is damaged or too large, for the reader stopped: { $error }

## Downloads

download_progress = { $files ->
        [1] Downloading { $file }
       *[other] Downloading { $file } ({ $number } of { $files })
    }
download_checking = Checking { $file }
download_not_cached = The download was not kept ({ $error }). Next time it is fetched again, unless you use Open data.
download_failed = { $errors }. Try again, or get the data another way and give its path as --data
download_failed_on_page = { $errors }. Try again, or get the data another way and use Open data
download_link_failed = { $error }. Try again, or use Open data
download_bad_list = each line should be a SHA-256 checksum and the name of a file beside it
download_wrong_checksum = its checksum is wrong, so it is damaged or is not the expected file
download_network_error = { $stage ->
        [connecting] no connection ({ $error })
       *[receiving] the connection dropped ({ $error })
    }
download_timed_out = { $stage ->
        [connecting] no connection (nothing came for { $seconds } seconds)
       *[receiving] the connection dropped (nothing came for { $seconds } seconds)
    }
download_forbidden = the server does not allow it (HTTP { $status })
download_not_found = the server has no such file (HTTP { $status })
download_rate_limited_for = the server has had too many requests (HTTP { $status }), and will take more in { $seconds } seconds
download_rate_limited = the server has had too many requests (HTTP { $status })
download_server_error = the server has a fault (HTTP { $status })
download_other_status = the server did not send the file (HTTP { $status })

## `loaderlab data` and `loaderlab download`

data_command_about = Describe a data set: its classes, its counts and the files that cannot be used
data_command_path = A file or a folder. Left out, the built-in sample
data_command_counts = { $name }: { $train } training and { $test } test { $test ->
        [one] image
       *[other] images
    } in { $classes } { $classes ->
        [one] class
       *[other] classes
    }.
data_command_class = class
data_command_train = train
data_command_test = test
data_command_digest = Digest of pixels and labels: { $digest }
data_command_skipped = { $files } { $files ->
        [one] file
       *[other] files
    } skipped:
download_command_about = Fetch the full CIFAR-10 (144 MB), unless it is there already
download_command_folder = Where to keep it. Left out, your cache folder
download_command_from = Fetch from this copy, not the public addresses
download_command_clear = Delete it
download_command_deleted = Deleted { $size } from { $folder }.
download_command_nothing = There is no download in { $folder }.
download_command_next = To train on it: loaderlab train --data "{ $folder }"

## Files and threads on a computer

platform_no_such_file = there is no such file or folder
platform_not_a_file = it is not an ordinary file, or may not be read
platform_cannot_read = it cannot be read ({ $error })
platform_cannot_read_path = { $path } cannot be read: { $error }.
platform_cannot_save = it cannot be saved ({ $error }); free some space or choose another folder
platform_cannot_write = { $path } cannot be written: { $error }. Choose a file in a folder that you can write to.
platform_cannot_write_folder = { $path } cannot be written: it is a folder. Choose a file in a folder that you can write to.
platform_cannot_start_thread = cannot start a { $name } thread: { $error }
platform_panicked = it panicked ({ $cause })
platform_panicked_silently = it panicked (no message)

## Files and workers in a browser

platform_file_moved = it cannot be read, perhaps because it has moved or changed ({ $cause })
platform_page_has_no_paths = { $location }: a page cannot open a path. Use Open data
platform_unreachable = the server is out of reach, or does not let other sites read it (CORS)
platform_http_status = HTTP { $status }
platform_storage_full = the browser's storage is full
platform_cache_needs_https = browsers keep downloads only for https pages
platform_cannot_load_sample = cannot load sample.bin, the built-in data ({ $error }). Reload the page
platform_cannot_load_module = cannot load { $name }_bg.wasm ({ $cause }). Reload the page
platform_cannot_start_worker = cannot start a Web Worker: { $cause }
platform_worker_script_missing = worker.js did not load. Reload the page
platform_site_updated = the site has been updated since this page was opened. Reload the page
platform_cannot_write_message = cannot write a message: { $cause }
platform_cannot_send_message = cannot send a message: { $cause }
platform_cannot_read_message = cannot read a message ({ $cause }). Reload the page

## What was decided about classes and splits, and why not

reader_from_folders = The classes are the folders' names.
reader_from_names = The classes are how the files' names begin, as there are no class folders or tables to go by.
reader_from_sidecars = The classes are from the .cls file beside each image.
reader_from_table = The classes are from column { $column } of { $tables }.
reader_from_column = The classes are from the column { $column }.
reader_from_batches = The classes are the labels in the files.
reader_one_split = Nothing labelled is named as a test split.
reader_splits_by_name = The splits go by name: { $train } for training, and { $test } for testing.
reader_splits_within = Its tables or inner folders name the images that are tested on.
reader_held_out_by = The held-out images are as in { $files }.
reader_folders_left_out = Left out, as neither classes nor splits: { $folders }.
reader_unlabelled_left_out = { COUNT($images) } { $images ->
        [one] image has no label, and is
       *[other] images have no label, and are
    } left out.
reader_copies_left_out = { COUNT($images) } { $images ->
        [one] image is a copy
       *[other] images are copies
    } from a second archive or folder, and { $images ->
        [one] is
       *[other] are
    } left out.
reader_copied_files = Left out, as copies of other files: { $files }.
reader_inner_could_be_classes = Each class has the same folders in it ({ $inner }). If those are the classes, set labels=subfolders.
reader_decoded_once = On the page, WebP, BMP, TIFF and PPM images are decoded once, as they open, so the loader does not pay for that.
reader_zip_names = The names in { $archive } are not UTF-8, and are read as { $encoding }.
reader_unknown_split = the column { $column } says { $text } for { $file }, which is no split. Write train, test or validation there.
reader_has_no_label = it has no label
reader_text_unused = it is not an image, and no labels were taken from it
reader_archive_beside = it is an archive beside unpacked images, and was not read. Open it alone to use it
reader_split_or_class = among { $folders }, train could be a class or a split. Set labels=folders to make each of them a class, or labels=subfolders to train on the folders in train
reader_outer_or_inner = the classes could be { $outer }, or the folders in them ({ $inner }). Set labels=folders for the former, or labels=subfolders for the latter
reader_shards_or_classes = { $folders } could be classes, or shards of images with no labels. If they are classes, set labels=folders
reader_folders_or_table = the folders and a table of labels sort the images differently. Set labels={ $setting } for the table, or labels=folders for the folders
reader_other_labels = The classes could also come from elsewhere, which sorts the images differently: labels={ $setting } would use that.
reader_which_column = more than one column could be the labels: { $columns }. Set labels to the one to use
reader_two_labels = { $file } has two labels, "{ $first }" and "{ $second }", and a class can be only one. Mend the table, or set labels to the one table to use
reader_label_not_in_training = { $file }: no training image has its label, "{ $class }". Mend the label, or add such images
reader_no_such_labels = labels={ $wanted } is no table or column that labels these images with two classes or more. It can also be auto, folders, subfolders or names
reader_no_labels_in_names = the files' names do not begin with two classes or more, as cat.1.jpg and dog_2.png do. Set labels=auto, or name a table
reader_folders_are_no_classes = no labels were found: { $folders } look like splits or shares of the data, with no class folders in them. Put a CSV of file names and labels beside them. If they are the classes, set labels=folders; if file names begin with the class, labels=names
reader_table_too_large = with it the tables are over { $limit } MB, which is the limit
reader_arrow = Arrow files, as save_to_disk writes them, are not supported. Write the data set with to_parquet
reader_spreadsheet = spreadsheets are not supported. If it has the labels, save it as CSV
reader_unsupported_file = .{ $extension } files are not supported. Save the images in a folder for each class, or as parquet
reader_idx_unsupported = this kind of idx file is not supported: it must hold bytes, as labels or as grey images of up to 4,096 pixels a side
reader_idx_without_labels = its idx file of labels is missing, or has another number of them. Open the folder that has both
reader_idx_without_images = its idx file of images is missing. Open the folder that has both
picture_unsupported_kind = this kind of { $format } is not supported ({ $kind }); save it as an ordinary JPEG or PNG
picture_twelve_bits = 12 bits a sample
picture_lossless = lossless or hierarchical coding
picture_arithmetic = arithmetic coding
platform_cannot_load_chunk = A part of the page's code did not load. Check the connection and try again. If the site has been updated, reload the page.
