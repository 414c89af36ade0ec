### A class: its lessons, what students hand in, and marking.

## Lessons

answer_chosen = You chose: { $prediction }
claim_same = { $metric } went from { $from } to { $to }; the claim is that it stays within { $by } times either way.
metric_gpu_bytes = Device memory
lesson_prediction_stands = You have seen the answer, so what you had predicted by then stands.
button_back_to_lesson = Back to the lesson
lesson_on_the_cpu = The CPU trains here in place of a GPU, so what the chart calls the CPU is this lesson's GPU.
overview_after_the_lesson = This would give the answer away, so it waits for the end of the lesson.
progress_your_turn = Your turn: choose a prediction.
label_before = Before: { $label }
label_after = After
chart_before = The first run's steps
link_misspelt = The link has { $name }. Did you mean { $nearest }?

## Handing in

tab_class = Class
card_hand_in = Your hand-in
label_your_name = Your name
button_hand_in = Hand in
button_save_hand_in = { $verb ->
        [download] Download hand-in
       *[save] Save hand-in
    }
button_forget_progress = Forget my lessons
button_undo_forget_progress = Bring them back
hand_in_about = One file holds your name and the { $lessons } { $lessons ->
        [one] lesson
       *[other] lessons
    } that you have finished. Until you send it, they stay on this machine.
hand_in_not_stored = Storage is blocked, full or from a newer loaderlab, so your { $lessons } finished { $lessons ->
        [one] lesson
       *[other] lessons
    } will go when you leave. Save your hand-in first.
hand_in_needs_name = Type your name first, so that the hand-in is known as yours.
button_really_forget = Yes, forget them
button_keep_progress = Keep them
question_forget_progress = Forget your name and your finished lessons? There { $lessons ->
        [one] is one
       *[other] are { $lessons }
    }. Download the hand-in first if you still need it.

## Marking. Why a file is left out follows its name.

hand_in_is_not_one = it is neither a hand-in nor the report of a lesson. Ask for the file from "Download hand-in".
hand_in_damaged = it is cut off or damaged ({ $cause }). Ask for it again.
hand_in_unfinished = its lesson was not taken to the end.
hand_in_empty = it has no finished lesson.
hand_in_too_large = it is over 1 GB. Unpack it, and open the folder.
hand_in_duplicate = it is a duplicate of { $file }.
hand_ins_none = There is no hand-in among these { $files } files. Students get theirs from "Download hand-in", on the Class tab.
mark_same_name = Another result under this name is in { $file }
mark_same_figures = The same figures as { $student }
mark_label = { $mark ->
        [right] Right
        [wrong] Wrong
        [unanswered] No prediction
        [excused] Not counted
       *[unknown] Answer unknown
    }
marks_headline = { COUNT($students) } { $students ->
        [one] student
       *[other] students
    }. Right: { COUNT($right) } of the { COUNT($counted) } that count. Files left out: { COUNT($files) }.
marking_about = For the lecturer: drop the class's files, their folder or the zip from your course system. They stay on this machine.
marking_reading = Reading the hand-ins…
marking_rule = A lesson that a student's machine did not show is not counted against them.
card_marking = Marking
card_left_out = Files left out
card_answers = How the class answered
card_as_seen = What a student saw
button_open_hand_ins = Open hand-ins
button_open_hand_in_folder = Open a folder of them
button_close_marks = Close the marks
button_save_marks = { $verb ->
        [download] Download marks
       *[save] Save marks
    }
choice_is_right = { $text } (right)
choice_none = No prediction
choice_unavailable = Unavailable on their machine
column_student = Student
column_students = Students
column_of_answers = Of answers
column_outcome = Outcome
column_prediction = Prediction
column_mark = Mark
column_note = Note
column_hand_in = File
column_why = Why

## The command line

help_mark = Mark a class's hand-ins
help_mark_files = Hand-ins or reports of lessons, or folders or zips of them
help_mark_csv = Write a row for each student and lesson
help_lesson_hand_in = Add the outcome to this hand-in, which is made if it is not there
help_student = Your name, for the files that you hand in
help_predict = Your prediction, by its number from 1
help_window_lesson = Open the window on this lesson, or on a .toml file of your own
cli_student = Student: { $student }
cli_lesson_title = Lesson { $lesson }: { $title }
cli_ask_name = Type your name, and press Enter.
cli_no_such_choice = A prediction is a number from 1 to { $choices }.
cli_other_student = That hand-in belongs to { $student }. Leave --student out, or name another file.
