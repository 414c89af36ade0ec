## Data sets

dataset_storage = 存储格式：{ $format ->
        [sample] 内置 PNG
        [binary] 二进制 batch 文件
        [python] Python batch 文件
        [parquet] parquet
        [idx] idx 文件
       *[images] 图片文件夹
    }，{ $megabytes } MB，{ $storage ->
        [memory] 常驻内存
        [files] 每个 batch 都从文件读取
       *[both] 其中 { $in_files } 张在每次加载时从文件读取
    }。
dataset_file_too_large = 大小为 { $megabytes } MB，超过 { $limit } MB 的上限。请只用一部分，或改用图片文件夹（图片留在磁盘上）
dataset_archive_too_large = 解压后至少 { $megabytes } MB，超过 { $limit } MB 的上限。请只用一部分，或改用图片文件夹（图片留在磁盘上）
dataset_images_too_large = 图片解压后至少 { $megabytes } MB，超过 { $limit } MB 的上限。请只用一部分，或改用图片文件夹（图片留在磁盘上）
dataset_table_too_large = 超出表格的上限：{ $millions } 百万个单元格、每行 { $megabytes } MB。请只保留文件名和标签，每张图片一行
dataset_too_many_files = 文件数超过 { $limit } 个的上限。请只用一部分
dataset_file_changed = 文件在打开后被改动过。请重新打开数据
dataset_wrong_image_size = 有一张图片为 { $bytes } 字节，应为 { $expected } 字节
dataset_sample_damaged = 内置数据 sample.bin 已损坏或不完整；请刷新页面，或使用“打开数据”

## Pictures

picture_is_folder = 这是文件夹，不是图片
picture_unsupported = 不支持 { $format } 图片；请转换为 JPEG 或 PNG
picture_not_png_or_jpeg = 不是 PNG、JPEG、WebP、BMP、TIFF 或 PPM 图片
picture_too_large = 图片为 { $width } × { $height } 像素，而上限是 { $megapixels } 百万像素、单边 { $side } 像素；请缩小图片
picture_too_many_bytes = 像素数据超过 { $format } 的上限 { $limit } MB；请缩小图片
picture_damaged = { $format } 已损坏或不完整（{ $cause }）
picture_no_end_marker = JPEG 已损坏或不完整（缺少结束标记）
picture_out_of_memory = 内存不足，无法解码图片
picture_cannot_encode = 有一张图片无法编码：{ $cause }

## The reader's progress

reader_listing = 正在列出 { $file }
reader_reading = 正在读取 { $file }
reader_unnamed_files = 你的文件
reader_row = { $file } 第 { $number } 行
reader_image_count = { $images } 张图片
reader_list_and_more = { $names } 及另外 { $more } 个

## Notes on what the reader decided

reader_partly_checked = 为了尽快打开，多数图片只检查了开头和结尾。若有图片中间损坏，运行会终止并给出其文件名。
reader_opened_one = 已打开 { $opened }，跳过了 { $others }。
reader_other_batches = { $files } 属于另一个数据集，已跳过。
reader_partial_dataset = 这只是数据集的一部分。缺少：{ $files }。
reader_classes_assumed = 文件中没有类别名，因此沿用 CIFAR-10 的类别名。
reader_classes_numbered = 文件中没有类别名，因此以编号表示。
reader_classes_untrained = 部分类别没有训练图片：{ $classes }。
reader_validation_unused = 已有测试集，因此不使用 { $images } 张验证图片。
reader_no_test_images = 没有测试集，图片又太少，无法留出十分之一，因此不测准确率。
reader_held_out = 没有单独的测试集，因此按随机种子留出十分之一（{ $images } 张中的 { $held } 张）。

## Why a file cannot be used

reader_empty_file = 文件为空
reader_web_page = 这是网页（HTML），不是数据；下载时可能存下了错误页面。请重新下载
reader_lfs_pointer = 这是 Git LFS 指针，不是数据本身。请运行 `git lfs pull`
reader_unknown_file = 不是图片、CIFAR batch、parquet 或 idx 文件
reader_not_an_image = 不是图片
reader_outside_classes = 不在类别文件夹中
reader_no_labels = 没有带标签的图片
reader_out_of_memory = 内存不足，无法读取
reader_cut_off = 文件不完整，可能是没有下载完。请重新获取
reader_damaged = 已损坏或不完整（{ $error }）。请重新获取
reader_longer_than_listed = 已损坏或不完整（比压缩包中记录的更长）。请重新获取
reader_not_tar = 已损坏或不完整（无法按 tar 包读取）。请重新获取
reader_unsupported_archive = 不支持 { $format } 压缩包。请先解压
reader_unsupported_zip = 不支持这种 zip（{ $cause }）。请先解压
reader_nested_archive = 这是压缩包里的压缩包。请先解压外层
reader_special_file = 这是链接或特殊文件。请先解压压缩包
reader_batch_cut_off = 文件不完整，或不是 CIFAR batch：共 { $bytes } 字节，不是单张图片 { $image_bytes } 字节的整数倍。请重新获取
reader_pickle_damaged = pickle 已损坏或不完整。请重新获取
reader_pickle_not_batch = 此 pickle 不是 CIFAR batch：应为一个 dict，含 `labels`（N 个数的列表）和 `data`（N × 3072 的字节数组）
reader_parquet_damaged = parquet 文件已损坏或不完整（{ $cause }）。请重新获取
reader_parquet_page_outside = 有一页超出了文件范围
reader_parquet_inconsistent = parquet 文件已损坏或不完整（{ $fault ->
        [image_type] 图片列的类型前后不一致
        [label_type] 标签列的类型前后不一致
        [lengths] 各列长度不同
        [missing] 缺少一列
       *[outside] 有一列超出了文件范围
    }）。请重新获取
reader_parquet_columns = 需要一个图片列和一个 `label` 列，但现有的列是 { $columns }。可用 labels 设置指定其他列
reader_parquet_compression = 不支持其压缩方式。请用 snappy、zstd、lz4、gzip 或不压缩重新写出
reader_row_without_image = 该行没有图片，或只有图片路径

## Why a data set cannot be opened

reader_url_needs_page = { $location }：只有网页版能打开 URL。请先下载，再给出其路径
reader_no_data = { $name }：未找到数据。请打开 CIFAR batch、parquet，或按类别分文件夹存放的图片
reader_no_data_because = { $name }：未找到数据（{ $file }：{ $reason }）。请打开 CIFAR batch、parquet，或按类别分文件夹存放的图片
reader_no_usable_image = 其中没有可用的图片
reader_no_usable_image_because = 其中没有可用的图片（{ $file }：{ $reason }）
reader_batch_missing = 缺少 { $file }。请重新获取，或将它与其他文件一起打开
reader_label_out_of_range = 图片 { $number } 的标签为 { $label }，超出范围：共 { $classes } 个类别，编号为 0 到 { $last }
reader_label_not_in_list = 图片 { $number } 的标签为 { $label }，超出范围：{ $list } 中共 { $classes } 个类别，编号为 0 到 { $last }
reader_too_few_classes = 请把图片按类别放入各自的文件夹（至少两类，如 pets/cat 和 pets/dog），再打开它们的上级文件夹。也可以在图片旁放一个含文件名和标签的 CSV
reader_too_few_classes_and_skipped = 请把图片按类别放入各自的文件夹（至少两类，如 pets/cat 和 pets/dog），再打开它们的上级文件夹。也可以在图片旁放一个含文件名和标签的 CSV。另外，{ $file }：{ $reason }
reader_empty_class = { $folder }：该类别为空，没有可用的图片。请添加 PNG 或 JPEG 文件，或删除该文件夹
reader_empty_class_because = { $folder }：该类别为空，没有可用的图片（{ $file }：{ $reason }）。请添加 PNG 或 JPEG 文件，或删除该文件夹
reader_class_not_in_training = { $file }：类别“{ $class }”在训练集中为空：不存在 { $folder }
reader_given_sample = 示例数据不需要读取器
reader_ended_early = 提前结束了
reader_died = 数据读取器已停止：{ $error }
reader_died_reading = { $file }：已损坏或过大，导致读取器停止：{ $error }

## Downloads

download_progress = { $files ->
        [1] 正在下载 { $file }
       *[other] 正在下载 { $file }（{ $number }/{ $files }）
    }
download_checking = 正在校验 { $file }
download_not_cached = 下载的数据未能保留（{ $error }）。除非使用“打开数据”，否则下次会重新下载。
download_failed = { $errors }。请重试，或通过其他途径获取数据，再用 --data 给出路径
download_failed_on_page = { $errors }。请重试，或通过其他途径获取数据，再使用“打开数据”
download_link_failed = { $error }。请重试，或使用“打开数据”
download_bad_list = 每行应为一个 SHA-256 校验和，加上同目录下的一个文件名
download_wrong_checksum = 校验和不符，文件已损坏或不是预期的文件
download_network_error = { $stage ->
        [connecting] 无法连接（{ $error }）
       *[receiving] 连接中断（{ $error }）
    }
download_timed_out = { $stage ->
        [connecting] 无法连接（{ $seconds } 秒内无响应）
       *[receiving] 连接中断（{ $seconds } 秒内未收到数据）
    }
download_forbidden = 服务器拒绝访问（HTTP { $status }）
download_not_found = 服务器上没有此文件（HTTP { $status }）
download_rate_limited_for = 服务器收到的请求过多（HTTP { $status }），{ $seconds } 秒后可再试
download_rate_limited = 服务器收到的请求过多（HTTP { $status }）
download_server_error = 服务器故障（HTTP { $status }）
download_other_status = 服务器没有返回文件（HTTP { $status }）

## `loaderlab data` and `loaderlab download`

data_command_about = 查看数据集的类别、数量和无法使用的文件
data_command_path = 文件或文件夹。省略则使用内置示例
data_command_counts = { $name }：{ $classes } 个类别，{ $train } 张训练图片，{ $test } 张测试图片。
data_command_class = 类别
data_command_train = 训练
data_command_test = 测试
data_command_digest = 像素和标签的摘要：{ $digest }
data_command_skipped = 已跳过 { $files } 个文件：
download_command_about = 下载完整的 CIFAR-10（144 MB），已有则跳过
download_command_folder = 存放位置。省略则使用你的缓存目录
download_command_from = 从这个镜像下载，而不用公开地址
download_command_clear = 删除已下载的数据
download_command_deleted = 已从 { $folder } 删除 { $size }。
download_command_nothing = { $folder } 中没有已下载的数据。
download_command_next = 用它训练：loaderlab train --data "{ $folder }"

## Files and threads on a computer

platform_no_such_file = 文件或文件夹不存在
platform_not_a_file = 不是普通文件，或没有读取权限
platform_cannot_read = 无法读取（{ $error }）
platform_cannot_read_path = 无法读取 { $path }：{ $error }。
platform_cannot_save = 无法保存（{ $error }）；请腾出空间或换一个文件夹
platform_cannot_write = 无法写入 { $path }：{ $error }。请在有写权限的文件夹中指定文件。
platform_cannot_write_folder = 无法写入 { $path }：这是文件夹。请在有写权限的文件夹中指定文件。
platform_cannot_start_thread = 无法启动 { $name } 线程：{ $error }
platform_panicked = 发生 panic（{ $cause }）
platform_panicked_silently = 发生 panic（无错误信息）

## Files and workers in a browser

platform_file_moved = 无法读取，可能已被移动或改动（{ $cause }）
platform_page_has_no_paths = { $location }：网页无法打开本地路径。请使用“打开数据”
platform_unreachable = 无法访问服务器，或服务器不允许其他网站读取（CORS）
platform_http_status = HTTP { $status }
platform_storage_full = 浏览器存储已满
platform_cache_needs_https = 浏览器只为 https 页面保留下载内容
platform_cannot_load_sample = 无法加载内置数据 sample.bin（{ $error }）。请刷新页面
platform_cannot_load_module = 无法加载 { $name }_bg.wasm（{ $cause }）。请刷新页面
platform_cannot_start_worker = 无法启动 Web Worker：{ $cause }
platform_worker_script_missing = worker.js 未能加载。请刷新页面
platform_site_updated = 网站在本页打开后已更新。请刷新页面
platform_cannot_write_message = 无法写入消息：{ $cause }
platform_cannot_send_message = 无法发送消息：{ $cause }
platform_cannot_read_message = 无法读取消息（{ $cause }）。请刷新页面

## Classes and splits

reader_from_folders = 类别取自文件夹名。
reader_from_names = 没有类别文件夹或标签表，因此类别取自文件名的开头。
reader_from_sidecars = 类别取自每张图片旁的 .cls 文件。
reader_from_table = 类别取自 { $tables } 的 { $column } 列。
reader_from_column = 类别取自 { $column } 列。
reader_from_batches = 类别取自文件中的标签。
reader_one_split = 带标签的数据中，没有名称表明是测试集的部分。
reader_splits_by_name = 按名称划分：{ $train } 用于训练，{ $test } 用于测试。
reader_splits_within = 测试图片由其中的表格或子文件夹指定。
reader_held_out_by = 留出的图片以 { $files } 为准。
reader_folders_left_out = 以下既不是类别也不是数据划分，已跳过：{ $folders }。
reader_unlabelled_left_out = { COUNT($images) } 张图片没有标签，已跳过。
reader_copies_left_out = { COUNT($images) } 张图片是另一个压缩包或文件夹中的副本，已跳过。
reader_copied_files = 以下是其他文件的副本，已跳过：{ $files }。
reader_inner_could_be_classes = 每个类别下都有相同的子文件夹（{ $inner }）。如果它们才是类别，请设置 labels=subfolders。
reader_decoded_once = 网页版只在打开时对 WebP、BMP、TIFF 和 PPM 图片解码一次，加载器不承担这部分开销。
reader_zip_names = { $archive } 中的文件名不是 UTF-8，已按 { $encoding } 读取。
reader_unknown_split = { $column } 列中 { $file } 对应的值是 { $text }，它不是数据划分的名称。请改为 train、test 或 validation。
reader_has_no_label = 没有标签
reader_text_unused = 不是图片，也未从中读取标签
reader_archive_beside = 这个压缩包与已解压的图片放在一起，未被读取。如需使用，请单独打开
reader_split_or_class = 在 { $folders } 中，train 可能是类别，也可能是数据划分。设置 labels=folders 可把每个文件夹当作一类，设置 labels=subfolders 则用 train 中的子文件夹训练
reader_outer_or_inner = 类别可能是 { $outer }，也可能是其中的子文件夹（{ $inner }）。前者请设置 labels=folders，后者请设置 labels=subfolders
reader_shards_or_classes = { $folders } 可能是类别，也可能是无标签图片的分片。如果是类别，请设置 labels=folders
reader_folders_or_table = 文件夹与标签表对图片的分类不一致。以表为准请设置 labels={ $setting }，以文件夹为准请设置 labels=folders
reader_other_labels = 类别还有另一种来源，分类结果不同：设置 labels={ $setting } 即可改用。
reader_which_column = 有多列可能是标签：{ $columns }。请将 labels 设为要用的那一列
reader_two_labels = { $file } 有“{ $first }”和“{ $second }”两个标签，但类别只能有一个。请修正表格，或将 labels 设为要用的那一张表
reader_label_not_in_training = { $file }：没有训练图片带有它的标签“{ $class }”。请修正标签，或添加这类图片
reader_no_such_labels = labels={ $wanted } 不是能把这些图片分成至少两类的表或列。也可设为 auto、folders、subfolders 或 names
reader_no_labels_in_names = 文件名的开头分不出至少两个类别（应类似 cat.1.jpg 和 dog_2.png）。请设置 labels=auto，或指定一张表
reader_folders_are_no_classes = 未找到标签：{ $folders } 像是数据的划分或分片，其中没有类别文件夹。请在旁边放一个含文件名和标签的 CSV。如果它们就是类别，请设置 labels=folders；如果文件名以类别开头，请设置 labels=names
reader_table_too_large = 加上它，表格总大小将超过 { $limit } MB 的上限
reader_arrow = 不支持 save_to_disk 写出的 Arrow 文件。请用 to_parquet 写出数据集
reader_spreadsheet = 不支持电子表格。如果其中有标签，请另存为 CSV
reader_unsupported_file = 不支持 .{ $extension } 文件。请把图片按类别存入文件夹，或存为 parquet
reader_idx_unsupported = 不支持这种 idx 文件：内容必须是字节，即标签或单边不超过 4,096 像素的灰度图
reader_idx_without_labels = 缺少对应的 idx 标签文件，或标签数量不符。请打开同时含有两者的文件夹
reader_idx_without_images = 缺少对应的 idx 图片文件。请打开同时含有两者的文件夹
picture_unsupported_kind = 不支持这种 { $format }（{ $kind }）；请另存为普通的 JPEG 或 PNG
picture_twelve_bits = 12 位采样
picture_lossless = 无损或分层编码
picture_arithmetic = 算术编码
platform_cannot_load_chunk = 页面的一部分代码未能加载。请检查网络后重试。如果网站已更新，请刷新页面。
