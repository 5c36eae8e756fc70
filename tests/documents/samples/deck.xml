<office:automatic-styles>
<style:style style:name="Frame" style:family="presentation"/>
<style:style style:name="Up" style:family="text"><style:text-properties style:text-position="super 58%"/></style:style>
</office:automatic-styles>
<office:body><office:presentation>
<draw:page>
<draw:frame svg:x="2cm" svg:y="10cm" svg:width="20cm" svg:height="3cm">
<draw:text-box><text:p>Drawn first, read last.</text:p></draw:text-box>
</draw:frame>
<draw:frame presentation:class="title" presentation:style-name="Frame" svg:x="2cm" svg:y="1cm" svg:width="20cm" svg:height="3cm">
<draw:text-box><text:p>Harvest</text:p></draw:text-box>
</draw:frame>
<draw:frame svg:x="2cm" svg:y="5cm" svg:width="20cm" svg:height="3cm">
<draw:text-box><text:p>We milled 10<text:span text:style-name="Up">6</text:span> sacks.</text:p></draw:text-box>
</draw:frame>
<presentation:notes><draw:frame presentation:class="notes" presentation:style-name="Frame" svg:x="2cm" svg:y="1cm" svg:width="20cm" svg:height="3cm">
<draw:text-box><text:p>Thank the growers.</text:p></draw:text-box>
</draw:frame></presentation:notes>
</draw:page>
<draw:page>
<draw:frame svg:x="2cm" svg:y="5cm" svg:width="20cm" svg:height="3cm">
<table:table><table:table-column table:number-columns-repeated="3"/><table:table-row>
  <table:table-cell><text:p>Grain</text:p></table:table-cell>
  <table:table-cell><text:p>Spring</text:p></table:table-cell>
  <table:table-cell><text:p>Autumn</text:p></table:table-cell>
</table:table-row>
<table:table-row>
  <table:table-cell><text:p>Rye</text:p></table:table-cell>
  <table:table-cell table:number-columns-spanned="2"><text:p>40</text:p></table:table-cell>
  <table:covered-table-cell/>
</table:table-row>
<table:table-row>
  <table:table-cell><text:p>Oats</text:p></table:table-cell>
  <table:table-cell><text:p>10</text:p></table:table-cell>
  <table:table-cell><text:p>20</text:p></table:table-cell>
</table:table-row>
</table:table>
</draw:frame>
</draw:page>
</office:presentation></office:body>
