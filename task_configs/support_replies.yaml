# The demo's task. Copy it to start one of your own; docs/config.md lists every key.
annotation_task_name: Support replies
annotation_task_description: >-
  Sample data. A language model wrote the items and gave the labels under the name "model-labelled",
  so these figures compare two models, not a model and people.
task_dir: ..
output_annotation_dir: annotation_output

data_files:
  - data/demo/items.jsonl
item_properties:
  id_key: id
  fields: [policy, customer, reply]   # what people and judges see

annotation_instructions: |
  A shop's support assistant has answered a customer. Read the **policy**, the **customer's** message and
  the **reply**, then rate the reply.

  - *Correctness* is about the policy alone. A rude reply can be correct.
  - *Tone* is about manner alone. A wrong reply can be warm.

annotation_schemes:
  - annotation_type: radio
    name: correctness
    description: Does the reply follow the policy?
    labels:
      - {name: correct, key_value: c, tooltip: Agrees with the policy}
      - {name: incorrect, key_value: x, tooltip: Contradicts it or promises more}
  - annotation_type: likert
    name: tone
    description: How is the tone of the reply?
    size: 5
    min_label: Rude
    max_label: Warm

ai_support:
  enabled: true
  endpoint_type: ollama
  ai_config:
    # model: llama3.2   # unset: the first model that your Ollama has
    temperature: 0.0
    max_tokens: 300

judge_alignment:
  enabled: true
  schemas:
    correctness:
      rubric: >-
        First state what the policy says for this customer, then compare it with the reply.
        Label 'incorrect' if the reply gives a different number, time limit or price, says yes where the
        policy says no (or no where it says yes), or promises something that the policy does not mention.
        Otherwise label 'correct'. Ignore politeness.
    tone:
      rubric: >-
        First describe the manner of the reply in a few words, ignoring whether it is right. Then choose:
        1 if it insults or blames the customer; 2 if it is curt or dismissive; 3 if it only states facts;
        4 if it is polite, with please or thanks; 5 if it is warm and shows sympathy for the customer.
  inline:
    enabled: true
    schemas: [correctness, tone]
    reveal: before        # or after: only once the person has chosen
    blind_share: 0.2
