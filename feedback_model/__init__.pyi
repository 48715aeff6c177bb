# The public names. Type checkers read this file, and so does __init__.py, which imports each name on first use.

from .api.appraising import appraise as appraise
from .api.appraising import read_appraisals as read_appraisals
from .api.appraising import reader_baseline as reader_baseline
from .api.appraising import summarize_appraisals as summarize_appraisals
from .api.auditing import audit as audit
from .api.auditing import audit_public as audit_public
from .api.experiment import write_experiment as write_experiment
from .api.judging import export_sheet as export_sheet
from .api.judging import judge as judge
from .api.judging import measure_agreement as measure_agreement
from .api.judging import read_judgements as read_judgements
from .api.judging import summarize_judgements as summarize_judgements
from .api.reading import convert as convert
from .api.reading import read as read
from .api.reading import read_replies as read_replies
from .api.replaying import guided_prompt as guided_prompt
from .api.replaying import make_counselor as make_counselor
from .api.replaying import replay as replay
from .api.reporting import build_report as build_report
from .api.reporting import write_report as write_report
from .api.scoring import iter_cues as iter_cues
from .api.scoring import iter_scores as iter_scores
from .api.scoring import list_models as list_models
from .api.scoring import measure_cues as measure_cues
from .api.scoring import score as score
from .api.simulating import chat as chat
from .api.simulating import make_roles as make_roles
from .api.simulating import simulate as simulate
from .api.training import train as train
from .api.transformer import CueTransformer as CueTransformer
from .corpora.download import download_corpora as download_corpora
from .cues.glossary import describe_cues as describe_cues
from .cues.own import register_cue as register_cue
from .cues.own import unregister_cue as unregister_cue
from .errors import FeedbackModelError as FeedbackModelError
from .errors import InputError as InputError
from .llm.client import LLM as LLM
from .model.explain import to_explanation as to_explanation
from .model.model import Model as Model
from .model.store import load_model as load_model
from .outputs.table_files import write_table as write_table
from .readers.inputs import read_conversations as read_conversations
from .readers.options import ReadOptions as ReadOptions
from .study.run import run_study as run_study

__version__: str
