"""Trains a Splink model on the table `people`, predicts its matches and clusters them.

Usage: splink_linker.py DATABASE PARQUET. Each record's cluster is written to PARQUET.
"""

import sys

import duckdb
import splink.comparison_library as compare
from splink import DuckDBAPI, Linker, SettingsCreator, block_on

NAMES = ["first_name", "last_name", "street_name"]
NUMBERS = ["born", "postcode"]
BLOCKS = [["born"], ["postcode", "last_name"], ["street_name"], ["born", "postcode"]]


def quoted(text):
    return "'" + text.replace("'", "''") + "'"


database, cluster_file = sys.argv[1:]
connection = duckdb.connect(config={"autoinstall_known_extensions": False})
connection.execute(f"ATTACH {quoted(database)} AS source (READ_ONLY)")
connection.execute(f"CREATE TABLE records AS SELECT id, {', '.join(NAMES + NUMBERS)} FROM source.people")

settings = SettingsCreator(
    link_type="dedupe_only",
    unique_id_column_name="id",
    blocking_rules_to_generate_predictions=[block_on(*columns) for columns in BLOCKS],
    comparisons=[compare.LevenshteinAtThresholds(name, [1, 2]) for name in NAMES]
    + [compare.LevenshteinAtThresholds(name, 1) for name in NUMBERS],
)
linker = Linker(DuckDBAPI(connection).register("records"), settings)
linker.training.estimate_probability_two_random_records_match([block_on("born", "last_name")], recall=0.75)
linker.training.estimate_u_using_random_sampling(max_pairs=1e7, seed=1)
for columns in (["first_name", "last_name"], ["born", "postcode"]):
    linker.training.estimate_parameters_using_expectation_maximisation(block_on(*columns))
pairs = linker.inference.predict(threshold_match_probability=0.9)
clusters = linker.clustering.cluster_pairwise_predictions_at_threshold(pairs, 0.9).physical_name
connection.execute(f"COPY (SELECT id, cluster_id AS cluster FROM {clusters}) TO {quoted(cluster_file)} (FORMAT parquet)")
