error_within = { $subject }：{ $error }
language_name = 简体中文

page_title = loaderlab：GPU 利用率为什么低？
help_lang = 界面语言，默认跟随系统

help_usage = 用法：
help_commands = 命令
help_arguments = 参数
help_options = 选项
help_help = 显示帮助
help_version = 显示版本
usage_misspelt = 没有 { $name }。是不是想写 { $nearest }？
usage_unknown = 这里不能用 { $name }。用 --help 查看可用的选项。
usage_missing = 缺少 { $name }。用 --help 查看说明。
usage_conflict = { $name } 不能和 { $other } 同时使用。
usage_value = { $name } 不能是 { $value }。用 --help 查看可用的值。
