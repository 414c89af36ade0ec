answer_chosen = 你的选择：{ $prediction }
claim_same = { $metric }从 { $from } 变为 { $to }；预期是基本不变，上下不超过 { $by } 倍。
metric_gpu_bytes = 显存占用
lesson_prediction_stands = 你已经看过答案，所以仍以此前的预测为准。
button_back_to_lesson = 回到课程
lesson_on_the_cpu = 这里由 CPU 代替 GPU 训练，所以图中的“CPU”就是本课所说的 GPU。
overview_after_the_lesson = 这里会透露答案，课程结束后再显示。
progress_your_turn = 轮到你了：请选择一个预测。
label_before = 修改前：{ $label }
label_after = 修改后
chart_before = 第一次运行的各步耗时
link_misspelt = 链接里有 { $name }，是不是想写 { $nearest }？

tab_class = 课堂
card_hand_in = 我的作业
label_your_name = 姓名
button_hand_in = 交作业
button_save_hand_in = { $verb ->
        [download] 下载作业
       *[save] 保存作业
    }
button_forget_progress = 清除我的记录
button_undo_forget_progress = 恢复记录
hand_in_about = 一个文件里包含你的姓名和已完成的 { $lessons } 节课。在你发出之前，这些内容只保存在本机。
hand_in_not_stored = 存储被禁用、已满或来自更新版本的 loaderlab，离开后已完成的 { $lessons } 节课不会保留。请先保存作业。
hand_in_needs_name = 请先填写姓名，老师才知道这份作业是谁的。
button_really_forget = 确定清除
button_keep_progress = 保留
question_forget_progress = 要清除你的姓名和已完成的 { $lessons } 节课吗？如果还需要作业文件，请先下载。

hand_in_is_not_one = 它既不是作业，也不是课程报告。请让学生交“下载作业”得到的文件。
hand_in_damaged = 文件不完整或已损坏（{ $cause }）。请让学生重新提交。
hand_in_unfinished = 其中的课程没有做完。
hand_in_empty = 其中没有已完成的课程。
hand_in_too_large = 文件超过 1 GB。请先解压，再打开文件夹。
hand_in_duplicate = 与 { $file } 重复。
hand_ins_none = 这 { $files } 个文件里没有作业。学生可以在“课堂”标签页点“下载作业”得到作业文件。
mark_same_name = { $file } 里还有一份同名的结果
mark_same_figures = 数据与 { $student } 完全相同
mark_label = { $mark ->
        [right] 正确
        [wrong] 错误
        [unanswered] 未作答
        [excused] 不计分
       *[unknown] 答案未知
    }
marks_headline = 共 { COUNT($students) } 名学生。计分的 { COUNT($counted) } 项中答对 { COUNT($right) } 项。未计入的文件：{ COUNT($files) } 个。
marking_about = 供教师使用：把全班的文件、所在文件夹或教学平台导出的 zip 拖到这里。文件不会离开本机。
marking_reading = 正在读取作业…
marking_rule = 学生的机器上未能验证或无法运行的课程不扣分。
card_marking = 批改
card_left_out = 未计入的文件
card_answers = 全班的作答情况
card_as_seen = 学生看到的结果
button_open_hand_ins = 打开作业
button_open_hand_in_folder = 打开作业文件夹
button_close_marks = 关闭批改
button_save_marks = { $verb ->
        [download] 下载成绩
       *[save] 保存成绩
    }
choice_is_right = { $text }（正确）
choice_none = 未作答
choice_unavailable = 在其机器上无法运行
column_student = 学生
column_students = 人数
column_of_answers = 占作答的比例
column_outcome = 结果
column_prediction = 预测
column_mark = 判分
column_note = 备注
column_hand_in = 文件
column_why = 原因

help_mark = 批改全班的作业
help_mark_files = 作业或课程报告，也可以是装有它们的文件夹或 zip
help_mark_csv = 按每名学生、每节课一行写出 CSV
help_lesson_hand_in = 把结果加入这个作业文件；文件不存在则新建
help_student = 你的姓名，会写进要交的文件
help_predict = 你的预测，填选项编号，从 1 开始
help_window_lesson = 打开窗口并进入这节课，也可以是你自己的 .toml 文件
cli_student = 学生：{ $student }
cli_lesson_title = 课程 { $lesson }：{ $title }
cli_ask_name = 请输入姓名，然后按回车。
cli_no_such_choice = 预测应是 1 到 { $choices } 之间的编号。
cli_other_student = 这份作业属于 { $student }。请去掉 --student，或换一个文件。
