run_numbered = 运行 { $number }
run_unnumbered = 本次运行
run_of_sweep = 扫参的最后一次运行
run_of_lesson = 课程的最后一次运行
working_listing = 正在列出文件
working_recognising = 正在打开文件
lab_died = 训练器的 worker 出错

settings_locked = 扫参期间不能修改设置。如需修改，请先停止。
change_refused = { $error } 运行按原设置继续。
select_while_training = 请先停止当前运行，再查看其他运行。
data_while_training = 请先停止运行，再打开其他数据。
file_while_training = 请先停止运行，再打开 { $name }。
visit_unreadable = 无法恢复之前的工作：{ $cause }
visit_not_stored = 存储被禁用或已满，刷新后你的工作不会保留。请下载想要留下的内容。
visit_is_gone = 存储中已经没有它了。
data_is_missing = 请先重新选择 { $name }，或改用示例数据。
question_missing_data = 这个标签页之前用的是 { $name }。网页无法自行打开你的文件，请重新选择它。
door_found = { $found ->
        [json] { $name } 是 JSON，但既不是 trace，也不是 loaderlab 保存的文件。
        [picture] { $name } 是一张图片。
        [pictures] { $name } 里是图片，请在实验台用“打开数据”打开。
        [document] { $name } 是一份文档。
        [text] { $name } 是文本。
        [empty] { $name } 是空的。
        [reports] { $name } 里有多份报告，一次只能打开一份。
        [several] { $name } 里有多个文件，但没有能在这里打开的。
       *[other] { $name } 不是 loaderlab 认识的文件。
    }
door_asked = { $asked ->
        [lesson] 课程是 .toml 文件。
        [report] 报告是“下载报告”或 --report 生成的 .json 文件。
        [weights] 权重和 checkpoint 是 .safetensors 文件。
        [traces] trace 是 torch.profiler 或探针写出的 JSON 文件。
        [hand_ins] 作业是“下载作业”生成的 .json 文件。
        [picture] 请选择一张图片，例如 PNG 或 JPEG。
       *[data] 数据可以是图片文件夹或压缩包、parquet，或 CIFAR、MNIST 的 batch 文件。
    }
classify_refused = 无法对 { $name } 分类。{ $reason }
weights_need_a_run = 还没有训练好的权重。请先完成或停止一次运行。
weights_still_training = 本次运行仍在训练。请等它完成，或先停止。
weights_of_failed_run = 本次运行在产生可保存的权重之前就失败了。
weights_not_in_run = “{ $run }”只有测量结果，没有权重。请在“文件”页选择一次在这里训练的运行。
not_safetensors = 不是 safetensors 文件，或文件不完整。
nothing_to_save = 还没有可保存的运行。请点击“开始”。
study_is_empty = 实验 { $name } 中没有任何运行，无内容可显示。
script_needs_data = 脚本需要数据的类别，但数据尚未打开。点击“开始”即可打开。
script_of_old_report = 这份报告没有记录数据的存储方式，脚本无法读取。请打开该数据并使用相同的设置。
lesson_not_beside_the_site = 课程文件必须与网站放在一起，并按 lesson=week-3/mine.toml 的形式指定。
history_storage_failing = 存储被禁用或已满，这些运行只在本次访问中保留。如需留存，请保存报告。
history_storage_foreign = 已存的运行记录已损坏或来自更新版本的 loaderlab，因此不作改动，新的运行只在本次访问中保留。点击“清除所有运行”可重新开始存储。
page_code_missing = 它的一部分代码未能加载
