/* Ward's method on the 50 states, and k-means for comparison.
   julei sas examples/arrests.sas --out-dir out */
title 'Arrests per 100,000 residents, 1973';

data arrests;
  infile 'us_arrests.csv' dsd firstobs=2;
  input State $ Murder Assault UrbanPop Rape;
run;

proc standard data=arrests mean=0 std=1 out=scores;
run;

proc cluster data=scores method=ward ccc pseudo print=8 outtree=tree;
  var Murder--Rape;
  id State;
run;

proc tree data=tree nclusters=4 out=groups horizontal;
  id State;
run;

proc sort data=groups;
  by cluster State;
run;

proc print data=groups(obs=10) noobs;
run;

proc fastclus data=scores maxclusters=4 maxiter=20 out=quick short;
  var Murder--Rape;
run;
