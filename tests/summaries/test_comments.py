import pytest

from sourcette.summaries.comments import opening_comment, shortened

LICENCE = """\
// Copyright 2020 Example. All rights reserved.
// Use of this source code is governed by a BSD-style
// license that can be found in the LICENSE file.
"""


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        ("python", '#!/bin/python\n# coding: utf-8\n"""Adds\ntax.\n\nMore."""', "Adds tax."),
        ("python", "# Adds tax.\r\n#\r\n# More.\r\nimport os\r\n", "Adds tax."),
        ("python", 'import os\n"""Not at the top."""', ""),
        ("go", LICENCE + "\n//go:build unix\n\n// Package a adds.\npackage a", "Package a adds."),
        ("go", LICENCE + "\npackage a\n// Add adds.", ""),
        (
            "c",
            "// SPDX-License-Identifier: MIT\n/*\n * A driver\n *\n * (C) 2001 A\n */",
            "A driver",
        ),
        ("c", "/*\n * Copyright (C) 2001 A\n *\n * A driver\n */", "A driver"),
        ("c", "/*\n * A driver\n * Copyright (C) 2001 A\n */", "A driver"),
        ("c", "#ifndef A_H\n#define A_H\n/* Bar widths. */", "Bar widths."),
        ("c", "#include <stdio.h>\n", ""),
        ("rust", "//! Parses flags.\n", "Parses flags."),
        ("javascript", "'use strict';\n/* eslint-disable */\n/** @file A cart. */", "A cart."),
        ("javascript", "/**\n * Routes it.\n * @private\n */", "Routes it."),
        ("ruby", "# frozen_string_literal: true\n\n# A rack app.\n", "A rack app."),
        ("sql", "-- ======\n-- The tables.\n", "The tables."),
        ("html", "<!doctype html>\n<!-- The shop front. -->", "The shop front."),
        ("markdown", "[![ci](a)](b)\n\n# Shop\nSells [books](x).\n\nMore.", "Shop. Sells books."),
        ("restructuredtext", ".. _a:\n\n====\nShop\n====\n\nSells books.", "Shop. Sells books."),
        ("ocaml", "(* Parses flags. *)", "Parses flags."),
        ("lua", "--[[ Draws the map. ]]", "Draws the map."),
        ("batch", "REM Builds it.\n", ""),
        (None, "/* never closed", ""),
    ],
)
def test_opening_comment(language, text, expected):
    assert opening_comment(text, language) == expected


def test_long_text_ends_at_a_sentence_or_a_word():
    assert shortened("One two three. Four five six.", 20) == "One two three."
    assert shortened("one two three four five", 15) == "one two three…"
