title: Relations
intro: >-
  Allen's 13 relations as a task with right answers: name the relation that holds (identify), say whether one
  holds (verify), or whether one is possible given two others (compose).
needs: a run of the relations suite
exhibits:
  accuracy:
    title: Accuracy by kind of question
    caption: An unparsed reply counts as wrong. Chance is 1 in 13 for identify, and 0.5 for verify and compose.
    alt: A panel per kind of question, with a bar and interval for each model.
  accuracy_values:
    title: Relations accuracy in numbers
    caption: An unparsed reply counts as wrong.
  confusion:
    title: Confusion matrix
    caption: Of identify questions. Each line sums to 1, and right answers lie on the diagonal.
    alt: A heat map per model, with the true relation downwards and the relation named across.
    needs: answers to identify questions
