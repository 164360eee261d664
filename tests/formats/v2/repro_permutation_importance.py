"""重新运行本次置换重要度分析，并核对数值是否一致。

装有 Python 和 permimp 即可在任意目录下运行。原始运行所用的版本：

    python 3.11.7
    permimp 2.0.0
    scikit-learn 1.9.1
    numpy 2.4.6
    scipy 1.17.1
"""

import sys
from pathlib import Path

from permimp import reproduce

INPUT_FILE = 'repro_inputs/permutation_importance_baseline_input.csv'
OUTPUT_FILE = 'permutation_importance_repro.xlsx'

# 本次运行的选项，与 permimp.analyze 的参数相同。
OPTIONS = {
    'target': 'y',
    'features': ('x1', 'x2', 'x3', 'x4', 'twin'),
    'task': 'regression',
    'model': 'linear',
    'tune': False,
    'scoring': 'r2',
    'test_size': 0.2,
    'repeats': 5,
    'seed': 42,
    'normalize': True,
    'missing': 'drop',
    'cv_repeats': 1,
    'subject_prefix': False,
    'independent': False,
    'group': {'pair': ('x2', 'x3')},
    'compare': ('linear', 'knn', 'svm'),
    'also': ('conditional', 'drop_column'),
    'allow_slow': False,
    'effects': 6,
    'lang': 'zh',
    'label': {'x1': '剂量'},
    'figure_width': 'page',
    'omit_data': False,
}

# 输入文件中 row 之后的各列：名称、在源工作表中的列标、类型和单位。
COLUMNS = [
    ('x1', 'A', 'number', ''),
    ('x2', 'B', 'number', ''),
    ('x3', 'C', 'number', ''),
    ('x4', 'D', 'number', ''),
    ('y', 'E', 'number', ''),
    ('twin', 'F', 'number', ''),
    ('ID', 'G', 'number', ''),
]

SOURCE = {'file': 'data.xlsx', 'sheet': '数据', 'range': 'A1:G51', 'notes': '[]'}
MADE_WITH = {'format_version': 2, 'target_scale': 1.0}

# 原始运行的重要度均值，用于核对。
EXPECTED = {
    'x1': 1.1428874821964217,
    'twin': 0.23262539441945468,
    'x2': 0.13637788386269237,
    'x4': 0.014503384829512255,
    'x3': -0.0031892949561503235,
}

if __name__ == '__main__':
    here = Path(__file__).resolve().parent
    files = here / INPUT_FILE, here / OUTPUT_FILE
    sys.exit(reproduce(*files, OPTIONS, COLUMNS, SOURCE, EXPECTED, **MADE_WITH))

# permimp-checksum 56ecac8ea8327879
